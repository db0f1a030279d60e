package io.ingot.job.cli;

import io.ingot.core.Urls;
import io.ingot.core.UsageException;
import io.ingot.druid.overlord.LoadWaiter;
import io.ingot.job.DruidServices;
import io.ingot.job.IngotOptions;
import io.ingot.job.report.Console;
import java.io.IOException;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** The options that make a command wait for Druid to serve what it has published. */
final class WaitArguments {
  @Option(names = "--wait", order = 3, description = "Return once Druid serves the new segments.")
  boolean wait;

  @Option(
      names = "--coordinator",
      paramLabel = "URL",
      order = 4,
      description = "Whom --wait asks. Default: the Overlord's address.")
  @Nullable String coordinator;

  /** A waiter that is known to work, or null if the command does not wait. */
  @Nullable LoadWaiter waiter(Console console, Configuration config, boolean live)
      throws IOException {
    if (!wait) {
      return null;
    }
    String url = coordinator == null ? config.get(IngotOptions.OVERLORD) : coordinator;
    if (url == null || !live) {
      throw new UsageException(
          "--wait needs --overlord, or a metadataUpdateSpec and --coordinator");
    }
    LoadWaiter waiter =
        new LoadWaiter(
            Urls.ofService("--coordinator", url),
            DruidServices.access(config, console.directory()),
            config.get(IngotOptions.WAIT_TIMEOUT),
            console.onCluster()
                ? warning -> LoggerFactory.getLogger(LoadWaiter.class).warn(warning)
                : console::warn);
    waiter.check();
    return waiter;
  }
}
