package io.ingot.cli;

import io.ingot.job.plan.IngotOptions;
import org.apache.flink.configuration.Configuration;
import picocli.CommandLine.Option;

/** The option that consents to a loss of events. */
final class ShrinkArguments {
  @Option(
      names = "--allow-shrink",
      order = 5,
      description = "Replace an interval although it would lose over a third of its events.")
  boolean allow;

  /** Puts the option where the setting that it stands for is. */
  void applyTo(Configuration config) {
    if (allow) {
      config.set(IngotOptions.ALLOW_SHRINK, true);
    }
  }
}
