package io.ingot.cli.run;

import io.ingot.cli.report.StreamStatus;
import io.ingot.io.storage.Location;
import io.ingot.job.IngotJob;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.accumulators.AccumulatorHelper;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.ShutdownHookUtil;
import org.apache.flink.util.concurrent.FutureUtils;
import org.slf4j.LoggerFactory;

/**
 * A Flink cluster inside this process. It starts in the background, while the spec is being read.
 */
final class EmbeddedFlink implements FlinkRunner {
  private static final long POLL_MILLIS = 200;

  /** Fewer slots than cores are used where the heap would give each less than this. */
  private static final long HEAP_PER_SLOT = 128 << 20;

  private final Configuration config;
  private final boolean reportsProgress;
  private final File temporary;
  private final Thread cleanUp;
  private final MiniCluster cluster;
  private final CompletableFuture<Void> started;

  EmbeddedFlink(Configuration given, boolean reportsProgress) throws IOException {
    this.reportsProgress = reportsProgress;
    Runtime runtime = Runtime.getRuntime();
    int slots = (int) Math.min(runtime.availableProcessors(), runtime.maxMemory() / HEAP_PER_SLOT);
    int parallelism = given.getOptional(CoreOptions.DEFAULT_PARALLELISM).orElse(Math.max(1, slots));
    config = defaults(parallelism, reportsProgress);
    config.addAll(given);
    Path parent = Path.of(ConfigurationUtils.parseTempDirectories(config)[0]);
    temporary = Files.createTempDirectory(Files.createDirectories(parent), "ingot-").toFile();
    cleanUp =
        ShutdownHookUtil.addShutdownHook(
            () -> FileUtils.deleteDirectoryQuietly(temporary),
            "Ingot",
            LoggerFactory.getLogger(EmbeddedFlink.class));
    config.set(CoreOptions.TMP_DIRS, temporary.getPath());
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setPluginManager(PluginUtils.createPluginManagerFromRootFolder(config))
                .setNumSlotsPerTaskManager(config.get(TaskManagerOptions.NUM_TASK_SLOTS))
                .build());
    started = FutureUtils.runAsync(cluster::start, task -> new Thread(task, "start Flink").start());
  }

  private static Configuration defaults(int parallelism, boolean reportsProgress) {
    Map<String, String> settings = new HashMap<>();
    settings.put("parallelism.default", String.valueOf(parallelism));
    settings.put("taskmanager.numberOfTaskSlots", String.valueOf(parallelism));
    // Flink's ports take jobs from anyone who can reach them.
    for (String address :
        List.of(
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "rest.address",
            "rest.bind-address",
            "taskmanager.host",
            "taskmanager.bind-host")) {
      settings.put(address, "127.0.0.1");
    }
    settings.put("rest.bind-port", "0");
    settings.put("web.submit.enable", "false");
    settings.put("security.delegation.tokens.enabled", "false");
    // Tasks send their counters with the heartbeat. In one process, nothing can go missing alone.
    settings.put("heartbeat.interval", reportsProgress ? POLL_MILLIS + "ms" : "10s");
    settings.put("heartbeat.timeout", "1d");
    settings.put("restart-strategy.type", "none");
    // Flink waits to gather requests for slots, and here only one job asks.
    settings.put("slotmanager.requirement-check.delay", "0ms");
    // Outside the heap: for the shuffle, and for sorting blocks by key or for RocksDB.
    int networkMegabytes = 32 + 16 * parallelism + parallelism * parallelism / 4;
    settings.put("taskmanager.memory.network.min", networkMegabytes + "m");
    settings.put("taskmanager.memory.network.max", networkMegabytes + "m");
    settings.put("taskmanager.memory.managed.size", 64 * parallelism + "m");
    settings.put("taskmanager.network.sort-shuffle.min-buffers", "32");
    settings.put("taskmanager.network.compression.codec", "NONE");
    return Configuration.fromMap(settings);
  }

  @Override
  public boolean isDetached() {
    return false;
  }

  @Override
  public StreamExecutionEnvironment environment(Configuration own) {
    Configuration all = new Configuration(config);
    all.addAll(own);
    return new StreamExecutionEnvironment(all);
  }

  @Override
  public void execute(
      StreamExecutionEnvironment env, String name, Consumer<Map<String, Object>> progress)
      throws Exception {
    JobID id = submit(env, name);
    CompletableFuture<JobResult> result = cluster.requestJobResult(id);
    while (reportsProgress && !result.isDone()) {
      report(id, progress, result);
    }
    try {
      result.get().toJobExecutionResult(getClass().getClassLoader());
    } catch (JobExecutionException e) {
      throw new FullDisk(config).explain(e).<Exception>map(full -> full).orElse(e);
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
    JobID id = submit(env, name);
    CompletableFuture<JobResult> result = cluster.requestJobResult(id);
    RestartWatcher restarts = new RestartWatcher(env.getConfiguration(), status::restarting);
    CompletableFuture<String> stopping = null;
    while (!result.isDone()) {
      AccessExecutionGraph job = report(id, status::show, result);
      Optional<Exception> lasting = restarts.check(job, stopping != null);
      if (lasting.isPresent() || (stop.isDone() && job.getState() == JobStatus.RESTARTING)) {
        // The last checkpoint is kept, and the next start goes on from it.
        cluster.cancelJob(id).exceptionally(alreadyEnded -> null).thenCompose(done -> result).get();
        if (lasting.isPresent()) {
          throw lasting.get();
        }
        return;
      }
      // Flink refuses until every task runs. It does not drain, as that would close the open
      // windows.
      if (stop.isDone() && (stopping == null || stopping.isCompletedExceptionally())) {
        stopping =
            cluster.stopWithSavepoint(id, savepoints.uri(), false, SavepointFormatType.CANONICAL);
      }
    }
    try {
      status.ended(
          result
              .get()
              .toJobExecutionResult(getClass().getClassLoader())
              .getAllAccumulatorResults());
    } catch (JobExecutionException e) {
      throw restarts.explain(e);
    }
  }

  private JobID submit(StreamExecutionEnvironment env, String name) throws Exception {
    JobGraph job = IngotJob.graph(env, name).getJobGraph();
    started.get();
    return cluster.submitJob(job).get().getJobID();
  }

  /** Reports once, then waits a moment for the result. */
  private AccessExecutionGraph report(
      JobID id, Consumer<Map<String, Object>> progress, CompletableFuture<JobResult> result)
      throws Exception {

    AccessExecutionGraph job = cluster.getExecutionGraph(id).get();
    progress.accept(
        AccumulatorHelper.deserializeAndUnwrapAccumulators(
            job.getAccumulatorsSerialized(), getClass().getClassLoader()));
    result.thenAccept(done -> {}).completeOnTimeout(null, POLL_MILLIS, TimeUnit.MILLISECONDS).get();
    return job;
  }

  @Override
  public void close() throws ExecutionException, InterruptedException {
    started.handle((done, failure) -> cluster).thenCompose(MiniCluster::closeAsync).get();
    Runtime.getRuntime().removeShutdownHook(cleanUp);
    FileUtils.deleteDirectoryQuietly(temporary);
  }
}
