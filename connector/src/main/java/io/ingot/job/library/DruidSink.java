package io.ingot.job.library;

import io.ingot.core.UsageException;
import io.ingot.input.row.FlattenSpec;
import io.ingot.io.storage.Location;
import io.ingot.job.BatchTables;
import io.ingot.job.Deployment;
import io.ingot.job.IngotJob;
import io.ingot.job.JobInput;
import io.ingot.job.JobOutput;
import io.ingot.job.StreamTables;
import io.ingot.job.plan.EventTime;
import io.ingot.job.plan.IngestPlan;
import io.ingot.job.plan.IngotOptions;
import io.ingot.job.plan.Mode;
import io.ingot.sink.commit.CommitLog;
import io.ingot.sink.commit.SegmentPaths;
import io.ingot.sink.commit.StreamLog;
import io.ingot.spec.SpecContext;
import io.ingot.spec.SpecReader;
import io.ingot.state.SlotBlockCodec;
import java.io.IOException;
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
import org.slf4j.LoggerFactory;

/**
 * Ends a {@code DataStream} of your own job in Ingot's rollup and its exactly-once sink. It writes
 * for Druid, or for the spec's {@code target}.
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
    return set("ingot.overlord", url);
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
   * Checks the spec and adds the operators. It changes no setting of the job, and writes nothing:
   * storage and the target are checked when the job starts.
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
    IngestPlan job =
        SpecReader.ofLibrary(
            spec,
            streams,
            SpecContext.of(config, Location::of, LoggerFactory.getLogger(DruidSink.class)::warn));
    String dataSource = job.name();
    Location root =
        Location.of(
            config
                .getOptional(IngotOptions.OUTPUT)
                .orElseThrow(() -> new UsageException("say where the segments go, with output()")));
    Location folder = root.asDeepStorage().child(dataSource);
    JobOutput output =
        streams ? streamOutput(job, config, folder) : batchOutput(job, config, folder);
    EventTime time = streams ? job.streamTime(config) : new EventTime.AtEndOfInput();
    FlattenSpec flatten = ((Mode.Supplied) job.mode()).flatten();
    String prefix = "ingot-" + dataSource + "-";
    JobInput input =
        (environment, read, tuning) ->
            List.of(
                records
                    .transform(
                        prefix + "parse",
                        new SlotBlockCodec().typeInfo(),
                        new MapParseOperator<>(read, flatten, tuning, time, env.clean(toFields)))
                    .uid(prefix + "parse"));
    new IngotJob(env, config, prefix).add(job.rows(), input, output);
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

  private static JobOutput batchOutput(IngestPlan job, Configuration config, Location folder) {
    BatchTables tables = BatchTables.of(job, folder, "", config, new Deployment.Cluster());
    return tables.output(job).startingWith(tables::start);
  }

  /** The key comes from what the job's code says, so that each deployment of it finds the same. */
  private JobOutput streamOutput(IngestPlan job, Configuration config, Location folder) {
    long base = afterCommit;
    String key = SegmentPaths.hash(job.name() + " " + base, 16);
    Map<String, Long> bases = new TreeMap<>(viewsAfterCommit);
    bases.put(job.name(), base);
    String lineage = key + " " + SegmentPaths.hash(job.identity(), 32);
    StreamTables tables =
        StreamTables.of(
            job,
            folder,
            new StreamTables.Origin(key, bases, lineage, true, null),
            config,
            new Deployment.Cluster());
    return tables
        .output(job, null)
        .startingWith(
            () -> {
              long head = new StreamLog(new CommitLog(folder)).head();
              if (base > head) {
                throw new UsageException(
                    "afterCommit is "
                        + base
                        + ", but the last commit in "
                        + folder
                        + " is "
                        + head);
              }
              tables.start();
            });
  }
}
