package io.ingot.sink.targets;

import io.ingot.io.storage.Location;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;

/**
 * What a target may use besides the spec.
 *
 * @param config the job's settings, which may hold secrets
 * @param files finds a file that the spec or a setting names
 */
public record TargetContext(
    ReadableConfig config, Function<String, Location> files, Consumer<String> warnings) {
  public static final ConfigOption<Duration> COMMIT_TIMEOUT =
      ConfigOptions.key("ingot.commit-timeout").durationType().defaultValue(Duration.ofMinutes(10));
  public static final ConfigOption<Duration> WAIT_TIMEOUT =
      ConfigOptions.key("ingot.wait-timeout").durationType().defaultValue(Duration.ofMinutes(30));

  /** With no settings, which therefore names no server. */
  public static TargetContext empty() {
    return new TargetContext(new Configuration(), Location::of, warning -> {});
  }
}
