package io.ingot.cli.run;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.io.retry.Failures;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.checkpoint.CheckpointFailureManager;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.client.JobInitializationException;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Watches an embedded stream for the failures after which Flink restarts it. Flink would do so for
 * ever, also after a bug or over state that it cannot read, and nobody watches its web UI.
 */
final class RestartWatcher {
  private final @Nullable String restoredFrom;
  private final Consumer<String> restarting;
  private final FullDisk disks;
  private long lastFailure;

  /** The listener hears the reason for each restart. */
  RestartWatcher(ReadableConfig job, Consumer<String> restarting) {
    restoredFrom = job.get(StateRecoveryOptions.SAVEPOINT_PATH);
    disks = new FullDisk(job);
    this.restarting = restarting;
  }

  /**
   * Returns a new failure that must end the job. Any failure does while the job is being stopped.
   */
  Optional<Exception> check(AccessExecutionGraph job, boolean stopping) {
    ErrorInfo latest = job.getFailureInfo();
    if (latest == null
        || latest.getTimestamp() == lastFailure
        || job.getState().isTerminalState()
        || job.getState() == JobStatus.FAILING) {
      return Optional.empty();
    }
    lastFailure = latest.getTimestamp();
    Throwable failure = latest.getException().deserializeError(getClass().getClassLoader());
    Optional<IngotException> storage = disks.explain(failure).or(() -> failedCheckpoints(failure));
    if (storage.isPresent() && !stopping) {
      restarting.accept(requireNonNull(storage.get().getMessage()));
      return Optional.empty();
    } else if (storage.isPresent()) {
      return Optional.of(storage.get());
    }
    boolean isOwn = Failures.known(failure).isPresent();
    if (!isOwn && failedBeforeRunning(job)) {
      return Optional.of(cannotRestore(failure));
    }
    // Flink's own calls to checkpoint storage do not say whether their failure is transient.
    if (stopping
        || !(isOwn
            ? Failures.isTransient(failure)
            : Failures.hasCause(failure, IOException.class))) {
      return Optional.of(
          new JobExecutionException(job.getJobID(), "the stream has failed", failure));
    }
    restarting.accept(
        Failures.known(failure).map(Throwable::getMessage).orElse(Messages.cause(failure)));
    return Optional.empty();
  }

  /** Names the state if Flink could not even start a job on it. */
  Exception explain(JobExecutionException failure) {
    return Failures.known(failure).isEmpty()
            && Failures.hasCause(failure, JobInitializationException.class)
        ? cannotRestore(failure)
        : failure;
  }

  /** Flink has no type for this failure, only a constant with its message. */
  private Optional<IngotException> failedCheckpoints(Throwable failure) {
    return ExceptionUtils.findThrowableWithMessage(
            failure, CheckpointFailureManager.EXCEEDED_CHECKPOINT_TOLERABLE_FAILURE_MESSAGE)
        .map(found -> new IngotException(disks.explainFailedCheckpoints(), failure));
  }

  private static boolean failedBeforeRunning(AccessExecutionGraph job) {
    return Streams.stream(job.getAllExecutionVertices())
        .map(AccessExecutionVertex::getCurrentExecutionAttempt)
        .anyMatch(
            task ->
                task.getState() == ExecutionState.FAILED
                    && task.getStateTimestamp(ExecutionState.RUNNING) == 0);
  }

  private IngotException cannotRestore(Throwable failure) {
    return new IngotException(
        "cannot start the stream"
            + (restoredFrom == null ? "" : " from the state " + Location.of(restoredFrom))
            + ": "
            + Messages.cause(failure),
        failure);
  }
}
