package io.ingot.job.spec;

import org.apache.flink.configuration.Configuration;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.HashMap;
import io.ingot.job.IngotOptions;
import io.ingot.sink.storage.Location;
import io.ingot.core.field.Lookups;
import java.util.Map;
/**
 * What a spec is read against.
 *
 * @param files finds a file that the spec names
 */
public record SpecContext(Lookups lookups, Function<String, Location> files, Consumer<String> warnings) {
  /** With the lookups that a configuration names. */
  public static SpecContext of(Configuration config, Function<String, Location> files, Consumer<String> warnings) {
    Map<String, Map<String, String>> lookups = new HashMap<>();
    config.toMap().forEach((key, file) -> {
      if (key.startsWith(IngotOptions.LOOKUPS)) {
        lookups.put(key.substring(IngotOptions.LOOKUPS.length()), LookupFiles.read(files.apply(file)));
      }
    });
    return new SpecContext(new Lookups(lookups), files, warnings);
  }
}
