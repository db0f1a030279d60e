package io.ingot.job.cli;

import io.ingot.druid.publish.Catalog;
import io.ingot.druid.publish.LivePublisher;
import io.ingot.job.DruidServices;
import io.ingot.job.IngotOptions;
import io.ingot.job.report.Console;
import io.ingot.job.spec.Destination;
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
          "Druid's Overlord, such as http://localhost:8081. A login comes from "
              + DruidServices.USER_VARIABLE
              + " and "
              + DruidServices.PASSWORD_VARIABLE
              + ".")
  @Nullable String overlord;

  @Option(
      names = "--allow-untested-druid",
      order = 9,
      description = "Accept a Druid older than 33 or newer than 37.")
  boolean allowUntested;

  /** Puts the options where the settings that they stand for are. */
  void applyTo(Configuration config) {
    if (overlord != null) {
      config.set(IngotOptions.OVERLORD, overlord);
    }
    if (allowUntested) {
      config.set(IngotOptions.ALLOW_UNTESTED_DRUID, true);
    }
  }

  /**
   * The publisher for the Overlord, or else for the spec's metadata store; null if there is
   * neither.
   */
  static @Nullable LivePublisher publisher(
      Console console, Configuration config, Destination destination) {
    Catalog catalog = DruidServices.overlord(config, console.directory());
    if (catalog == null) {
      catalog = destination.metadataStore();
    } else if (destination.metadataStore() != null) {
      console.warn("metadataUpdateSpec is not used, as the Overlord publishes");
    }
    return catalog == null
        ? null
        : new LivePublisher(catalog, config.get(IngotOptions.COMMIT_TIMEOUT));
  }
}
