package io.ingot.job.library;

import io.ingot.core.IngotException;
import io.ingot.core.UsageException;
import io.ingot.druid.overlord.Overlord;
import io.ingot.druid.publish.LivePublisher;
import io.ingot.druid.publish.StoragePublisher;
import io.ingot.druid.record.Run;
import io.ingot.druid.stream.StreamPublisher;
import io.ingot.job.BatchPlan;
import io.ingot.job.DruidServices;
import io.ingot.job.DruidTables;
import io.ingot.job.IngotJob;
import io.ingot.job.IngotOptions;
import io.ingot.job.JobInput;
import io.ingot.job.operator.MapParseOperator;
import io.ingot.job.operator.StreamTime;
import io.ingot.job.spec.JobSpec;
import io.ingot.job.spec.SpecContext;
import io.ingot.job.spec.SpecReader;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.SegmentPaths;
import io.ingot.sink.storage.StreamLog;
import io.ingot.state.SlotBlockCodec;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Ends a {@code DataStream} of your own job in Ingot's rollup and its exactly-once sink for Druid.
 *
 * <pre>{@code
 * DruidSink.of(spec, (Order order) -> Map.of("timestamp", order.placed(), "shop", order.shop()))
 *     .output("s3://bucket/segments")
 *     .overlord("http://druid:8081")
 *     .attachTo(orders);
 * }</pre>
 *
 * A job in BATCH mode replaces the intervals that it has rows for. Any other needs checkpoints, and
 * appends.
 */
public final class DruidSink<T> {
  private final String spec;
  private final MapFunction<T, Map<String, ?>> toFields;
  private final Configuration settings = new Configuration();
  private final Map<String, Long> viewsAfterCommit = new TreeMap<>();
  private long afterCommit;

  private DruidSink(String spec, MapFunction<T, Map<String, ?>> toFields) {
    this.spec = spec;
    this.toFields = toFields;
  }

  /**
   * Starts a sink.
   *
   * @param spec JSON with Druid's {@code dataSchema} and, if wanted, its {@code tuningConfig}
   * @param toFields gives a record's fields: text, numbers, booleans, instants, lists and maps
   */
  public static <T> DruidSink<T> of(String spec, MapFunction<T, Map<String, ?>> toFields) {
    return new DruidSink<>(spec, toFields);
  }

  /** Deep storage: a folder, {@code s3://} or {@code hdfs://}. */
  public DruidSink<T> output(String uri) {
    return set(IngotOptions.OUTPUT.key(), uri);
  }

  /** Without it, segments and descriptors stay in deep storage. */
  public DruidSink<T> overlord(String url) {
    return set(IngotOptions.OVERLORD.key(), url);
  }

  /** One of the {@code ingot.} settings. Those in the job's own configuration count too. */
  public DruidSink<T> set(String key, String value) {
    settings.setString(key, value);
    return this;
  }

  /**
   * Lets a stream start without state although commits up to this one exist, which is otherwise
   * refused, as a replay would count rows twice. Keep the number for as long as that job's state
   * lives.
   */
  public DruidSink<T> afterCommit(long number) {
    afterCommit = number;
    return this;
  }

  /** Likewise for one of the spec's views, which numbers its commits by itself. */
  public DruidSink<T> afterCommit(String view, long number) {
    viewsAfterCommit.put(view, number);
    return this;
  }

  /**
   * Checks the spec, the storage and the Overlord, and adds the operators. It changes no setting of
   * the job.
   */
  public void attachTo(DataStream<T> records) throws IOException {
    StreamExecutionEnvironment env = records.getExecutionEnvironment();
    Configuration config = Configuration.fromMap(env.getConfiguration().toMap());
    config.addAll(settings);
    IngotOptions.validate(config);
    boolean streams = config.get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
    if (streams) {
      checkCheckpoints(config);
    }
    JobSpec job =
        SpecReader.ofLibrary(
            spec,
            streams,
            SpecContext.of(config, Location::of, LoggerFactory.getLogger(DruidSink.class)::warn));
    if (job.other() != null) {
      throw new UsageException("this sink writes for Druid, and takes no target");
    }
    String dataSource = job.druid().dataSource();
    Location root =
        Location.of(
            config
                .getOptional(IngotOptions.OUTPUT)
                .orElseThrow(() -> new UsageException("say where the segments go, with output()")));
    Location folder = DruidServices.deepStorage(root).child(dataSource);
    Overlord overlord = DruidServices.overlord(config, Path.of(""));
    Duration patience = config.get(IngotOptions.COMMIT_TIMEOUT);
    DruidTables tables;
    if (streams) {
      tables =
          streamTables(
              job,
              config,
              folder,
              overlord == null ? null : new StreamPublisher(overlord, patience, true));
    } else {
      BatchPlan plan =
          BatchPlan.prepare(
              job,
              job.intent(),
              overlord == null ? new StoragePublisher() : new LivePublisher(overlord, patience),
              folder,
              "");
      List<Run> runs = plan.runs();
      tables =
          DruidTables.batch(
              plan,
              config,
              () -> {
                for (Run run : runs) {
                  run.markEnded();
                }
              },
              true);
    }
    StreamTime time = streams ? job.streamTime(config) : null;
    String prefix = "ingot-" + dataSource + "-";
    JobInput input =
        (environment, read, tuning) ->
            List.of(
                records
                    .transform(
                        prefix + "parse",
                        new SlotBlockCodec().typeInfo(),
                        new MapParseOperator<>(read, tuning, time, env.clean(toFields)))
                    .uid(prefix + "parse"));
    new IngotJob(env, config, prefix).add(job.read(), input, tables.output());
  }

  private static void checkCheckpoints(Configuration config) {
    if (config.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.AUTOMATIC) {
      throw new UsageException(
          "set execution.runtime-mode to BATCH, which replaces, or to STREAMING, which appends");
    } else if (!config.contains(CheckpointingOptions.CHECKPOINTING_INTERVAL)
        || config.get(CheckpointingOptions.ENABLE_UNALIGNED)
        || config.get(CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE)
            != CheckpointingMode.EXACTLY_ONCE) {
      throw new UsageException(
          "a stream commits at its checkpoints, so they must be switched on, aligned and exactly-once");
    }
  }

  /** The key comes from what the job's code says, so that each deployment of it finds the same. */
  private DruidTables streamTables(
      JobSpec job, Configuration config, Location folder, @Nullable StreamPublisher publisher)
      throws IOException {
    String dataSource = job.druid().dataSource();
    String key = SegmentPaths.hash(dataSource + " " + afterCommit, 16);
    StreamLog log = new StreamLog(folder);
    if (afterCommit > log.head()) {
      throw new UsageException(
          "afterCommit is "
              + afterCommit
              + ", but the last commit in "
              + folder
              + " is "
              + log.head());
    } else if (publisher != null && !publisher.prepare(log, dataSource, key, job.intent())) {
      throw new IngotException(StreamPublisher.foreignMarker(dataSource));
    }
    log.register(key);
    return DruidTables.stream(
        job,
        config,
        folder,
        publisher,
        new DruidTables.Lineage(
            key, afterCommit, viewsAfterCommit, key + " " + SegmentPaths.hash(job.identity(), 32)),
        null,
        null,
        true);
  }
}
