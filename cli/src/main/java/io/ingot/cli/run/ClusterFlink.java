package io.ingot.cli.run;

import io.ingot.cli.report.StreamStatus;
import io.ingot.io.storage.Location;
import io.ingot.job.IngotJob;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * The cluster behind {@code flink run}, or the one whose application this is. Flink restarts and
 * stops its jobs.
 */
public record ClusterFlink(Configuration config) implements FlinkRunner {
  /** The targets under which main runs inside a JobManager. */
  private static final Set<String> IN_JOB_MANAGER = Set.of("embedded", "web-submission");

  /** The cluster's configuration, with the options of {@code flink run}. */
  public static Configuration given() {
    return Configuration.fromMap(
        StreamExecutionEnvironment.getExecutionEnvironment().getConfiguration().toMap());
  }

  @Override
  public StreamExecutionEnvironment environment(Configuration own) {
    Configuration all = new Configuration(config);
    all.addAll(own);
    // Without checkpoints Flink restarts nothing by default, so one lost TaskManager would end a
    // batch.
    if (!all.contains(RestartStrategyOptions.RESTART_STRATEGY)
        && !all.contains(CheckpointingOptions.CHECKPOINTING_INTERVAL)) {
      all.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
      all.set(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_ATTEMPTS, 10);
    }
    return StreamExecutionEnvironment.getExecutionEnvironment(all);
  }

  /**
   * An application's main runs again after each failover of the JobManager, so it must not own the
   * job's end.
   */
  @Override
  public boolean isDetached() {
    return isApplication() || !config.get(DeploymentOptions.ATTACHED);
  }

  private boolean isApplication() {
    return IN_JOB_MANAGER.contains(config.getOptional(DeploymentOptions.TARGET).orElse(""));
  }

  @Override
  public void execute(
      StreamExecutionEnvironment env, String name, Consumer<Map<String, Object>> progress)
      throws Exception {
    JobClient client = env.executeAsync(IngotJob.graph(env, name));
    if (!isDetached()) {
      progress.accept(client.getJobExecutionResult().get().getAllAccumulatorResults());
    }
  }

  @Override
  public void executeUntil(
      StreamExecutionEnvironment env,
      String name,
      StreamStatus status,
      CompletableFuture<Void> stop,
      Location savepoints)
      throws Exception {
    execute(env, name, status::show);
  }

  /** Flink takes an application without a job for a failed one. */
  @Override
  public void executeNothing() throws Exception {
    if (isApplication()) {
      StreamExecutionEnvironment env = environment(new Configuration());
      env.fromData(0).sinkTo(new DiscardingSink<>());
      env.executeAsync("ingot: nothing to do");
    }
  }

  @Override
  public void close() {}
}
