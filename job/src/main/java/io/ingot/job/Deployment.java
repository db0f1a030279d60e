package io.ingot.job;

import io.ingot.sink.commit.RunStart;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Where a job runs. */
public sealed interface Deployment {
  /** Says who runs a job, for a run's record or a lock. */
  RunStart identify(String description);

  /**
   * Flink runs inside the command's own process.
   *
   * @param interrupts starts to watch for Ctrl-C, for a command that stops in its own way
   */
  record Embedded(Supplier<CompletableFuture<Void>> interrupts) implements Deployment {
    @Override
    public RunStart identify(String description) {
      return RunStart.ofThisProcess(description);
    }
  }

  /** A Flink cluster runs the job, which may outlive the process that built it. */
  record Cluster() implements Deployment {
    @Override
    public RunStart identify(String description) {
      return RunStart.ofCluster(description);
    }
  }
}
