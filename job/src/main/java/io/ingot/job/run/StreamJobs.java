package io.ingot.job.run;

import io.ingot.core.Messages;
import io.ingot.druid.stream.StreamPublisher;
import io.ingot.job.DruidTables;
import io.ingot.job.IngotJob;
import io.ingot.job.JobInput;
import io.ingot.job.JobOutput;
import io.ingot.job.kafka.KafkaSource;
import io.ingot.job.kafka.Position;
import io.ingot.job.kafka.Topics;
import io.ingot.job.report.Console;
import io.ingot.job.report.StreamStatus;
import io.ingot.job.spec.JobSpec;
import io.ingot.job.stream.Epoch;
import io.ingot.job.stream.StateFolder;
import io.ingot.sink.Failures;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.StreamLog;
import io.ingot.sink.table.LoggedTarget;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Runs a stream's Flink jobs on its state. After a failure that may pass, it starts the next one
 * from the last checkpoint, exactly as a restart after {@code kill -9} does. Any other failure ends
 * it. On a cluster, Flink does this.
 */
record StreamJobs(
    Console console,
    Configuration config,
    FlinkRunner flink,
    StateFolder state,
    StreamLog log,
    Topics topics,
    CompletableFuture<Void> interrupted) {
  private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(10);
  private static final long LONGEST_PAUSE_SECONDS = 60;

  /**
   * Runs until the job has reached its stop and published everything, or until an interrupt.
   *
   * @param known partitions that the epoch may not have had at its start, with their beginnings
   * @param stop null to go on for ever
   */
  void run(
      JobSpec spec,
      Epoch epoch,
      @Nullable StreamPublisher publisher,
      Map<TopicPartition, Position> known,
      @Nullable Map<TopicPartition, Position> stop)
      throws Exception {
    Map<TopicPartition, Position> start = new HashMap<>(known);
    start.putAll(epoch.startPositions());
    KafkaSource source = new KafkaSource(topics, start, stop);

    if (stop != null) {
      state.markDraining();
    }
    JobInput input = JobInput.kafka(source, spec.streamTime(config), state.positions());
    if (spec.other() != null) {
      restartUntilDone(
          spec,
          input,
          spec.other().stream(
              log.folder(),
              config,
              new LoggedTarget.OfStream(
                  epoch.key(), epoch.base(), epoch.lineage(), state.finishedFile()),
              state.books()));
      return;
    }
    try (DruidTables tables =
        DruidTables.stream(
            spec,
            config,
            log.folder(),
            publisher,
            new DruidTables.Lineage(epoch.key(), epoch.base(), epoch.viewBases(), epoch.lineage()),
            state.books(),
            state.finishedFile(),
            console.onCluster())) {
      restartUntilDone(spec, input, tables.output());
      if (flink.isDetached()) {
        tables.handOver();
      }
    }
  }

  private void restartUntilDone(JobSpec spec, JobInput input, JobOutput output) throws Exception {
    for (long pause = 1;
        !interrupted.isDone() && state.finished() == null;
        pause = Math.min(pause * 2, LONGEST_PAUSE_SECONDS)) {
      Location run = state.newRun();
      StreamExecutionEnvironment env = flink.environment(settings(run));
      IngotJob.alone(env).add(spec.read(), input, output);
      Instant started = Instant.now();
      try (StreamStatus status = new StreamStatus(console)) {
        flink.executeUntil(
            env, "ingot " + spec.druid().dataSource(), status::show, interrupted, run);
        if (console.onCluster()) {
          return;
        }
      } catch (Exception e) {
        if (interrupted.isDone()
            || console.onCluster()
            || ExceptionUtils.findSerializedThrowable(
                    e, IOException.class, getClass().getClassLoader())
                .isEmpty()
            || !hasRestored(e)) {
          throw e;
        }
        pause =
            Duration.between(started, Instant.now()).toSeconds() > LONGEST_PAUSE_SECONDS * 15
                ? 1
                : pause;
        console.warn(
            "restarting from the last checkpoint in "
                + pause
                + " s, after: "
                + Failures.known(e).map(Throwable::getMessage).orElse(Messages.cause(e)));
        interrupted.copy().completeOnTimeout(null, pause, TimeUnit.SECONDS).get();
      }
    }
  }

  /** State that cannot be read now never will be. */
  private static boolean hasRestored(Exception failure) {
    return Failures.known(failure).isPresent()
        || !ExceptionUtils.stringifyException(failure)
            .matches("(?s).*(Could not restore|Could not start the JobMaster).*");
  }

  private Configuration settings(Location run) throws IOException {
    Configuration settings = new Configuration();
    settings.set(
        CheckpointingOptions.CHECKPOINTING_INTERVAL,
        config
            .getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
            .orElse(CHECKPOINT_INTERVAL));
    settings.set(
        CheckpointingOptions.INCREMENTAL_CHECKPOINTS,
        config.getOptional(CheckpointingOptions.INCREMENTAL_CHECKPOINTS).orElse(true));
    // A barrier waits for the segments that are being built, however long they take.
    settings.set(CheckpointingOptions.CHECKPOINTING_TIMEOUT, Duration.ofDays(7));
    settings.set(CheckpointingOptions.TOLERABLE_FAILURE_NUMBER, 10);
    settings.set(CheckpointingOptions.ENABLE_UNALIGNED, false);
    settings.set(
        CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE, CheckpointingMode.EXACTLY_ONCE);
    settings.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, run.uri());
    settings.set(CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR, false);
    settings.set(
        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    settings.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING);

    if (!console.onCluster()) {
      settings.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
    }
    Location restore = state.restorePoint();
    if (restore != null && !isGivenSavepoint(config)) {
      settings.set(StateRecoveryOptions.SAVEPOINT_PATH, restore.uri());
    }
    return settings;
  }

  /** As by {@code flink run -s}, or by the Kubernetes operator. */
  static boolean isGivenSavepoint(Configuration config) {
    return config.contains(StateRecoveryOptions.SAVEPOINT_PATH);
  }
}
