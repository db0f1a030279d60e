package io.ingot.spec;

import io.ingot.core.field.Lookups;
import io.ingot.io.storage.Location;
import io.ingot.job.plan.IngotOptions;
import io.ingot.sink.targets.TargetContext;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;

/** What a spec is read against. */
public record SpecContext(Lookups lookups, TargetContext target) {
  /** With no settings. */
  public SpecContext(Lookups lookups, Function<String, Location> files, Consumer<String> warnings) {
    this(lookups, new TargetContext(new Configuration(), files, warnings));
  }

  /** Finds a file that the spec names. */
  public Function<String, Location> files() {
    return target.files();
  }

  public Consumer<String> warnings() {
    return target.warnings();
  }

  /** With the lookups that a configuration names. */
  public static SpecContext of(
      Configuration config, Function<String, Location> files, Consumer<String> warnings) {
    Map<String, Map<String, String>> lookups = new HashMap<>();
    config
        .toMap()
        .forEach(
            (key, file) -> {
              if (key.startsWith(IngotOptions.LOOKUPS)) {
                lookups.put(
                    key.substring(IngotOptions.LOOKUPS.length()),
                    LookupFiles.read(files.apply(file)));
              }
            });
    return new SpecContext(new Lookups(lookups), new TargetContext(config, files, warnings));
  }
}
