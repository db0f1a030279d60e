package io.ingot.job.cli;

import static java.util.Objects.requireNonNull;

import io.ingot.cli.Main;
import io.ingot.cli.report.Console;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.io.retry.Failures;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The job jar's entry point. It runs inside Flink's client or JobManager, so it fails by throwing
 * and never exits.
 */
public final class ClusterMain {
  private ClusterMain() {}

  public static void main(String[] args) {
    Console console = Console.ofCluster();
    AtomicReference<String> reason =
        new AtomicReference<>("bad arguments; give --help for the usage");
    int status =
        Main.commandLine(console)
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  reason.set(
                      Failures.known(failure)
                          .map(Throwable::getMessage)
                          .orElse(Messages.cause(failure)));
                  return Main.explain(failure, console.err());
                })
            .execute(args);
    if (status != 0) {
      IngotException failure = new IngotException(requireNonNull(reason.get()));
      failure.setStackTrace(new StackTraceElement[0]);
      throw failure;
    }
  }
}
