package io.ingot.cli;

import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a live Druid. */
final class DruidArguments {
  @Option(
      names = "--overlord",
      paramLabel = "URL",
      order = 2,
      description =
          "Druid's Overlord, such as http://localhost:8081. A login comes from INGOT_DRUID_USER and INGOT_DRUID_PASSWORD.")
  @Nullable String overlord;

  @Option(
      names = "--allow-untested-druid",
      order = 9,
      description = "Accept a Druid older than 33 or newer than 37.")
  boolean allowUntested;

  /** Puts the options where the settings that they stand for are. */
  void applyTo(Configuration config) {
    if (overlord != null) {
      config.setString("ingot.overlord", overlord);
    }
    if (allowUntested) {
      config.setString("ingot.allow-untested-druid", "true");
    }
  }
}
