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
    for (Map.Entry<String, String> setting : config.toMap().entrySet()) {
      if (setting.getKey().startsWith(IngotOptions.LOOKUPS)) {
        String name = setting.getKey().substring(IngotOptions.LOOKUPS.length());
        lookups.put(name, LookupFiles.read(files.apply(setting.getValue())));
      }
    }
    return new SpecContext(new Lookups(lookups), new TargetContext(config, files, warnings));
  }
}
