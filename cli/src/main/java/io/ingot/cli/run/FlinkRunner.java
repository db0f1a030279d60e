package io.ingot.cli.run;

import io.ingot.cli.report.Console;
import io.ingot.cli.report.StreamStatus;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The Flink that runs a command's jobs: one inside this process, or the cluster that called it. */
public sealed interface FlinkRunner extends AutoCloseable permits EmbeddedFlink, ClusterFlink {
  static FlinkRunner start(Console console, Configuration config) throws IOException {
    Configuration shown = Storage.withoutCredentials(config);
    return console.onCluster()
        ? new ClusterFlink(shown)
        : new EmbeddedFlink(shown, console.errIsTerminal());
  }

  /** An environment for one job, with settings of its own. */
  StreamExecutionEnvironment environment(Configuration own);

  /** Whether a job is only submitted. A command then has one job, and never learns how it ends. */
  boolean isDetached();

  /** Runs a job to its end, and meanwhile reports its accumulators. */
  void execute(StreamExecutionEnvironment env, String name, Consumer<Map<String, Object>> progress)
      throws Exception;

  /**
   * Runs a stream, and says when Flink restarts it. When asked to stop, it ends the job with a
   * savepoint.
   */
  void executeUntil(
      StreamExecutionEnvironment env,
      String name,
      StreamStatus status,
      CompletableFuture<Void> stop,
      Location savepoints)
      throws Exception;

  /** Ends a command that turned out to have no work. */
  default void executeNothing() throws Exception {}

  @Override
  void close() throws ExecutionException, InterruptedException;
}
