package io.ingot.job;

import io.ingot.core.MemoryBudget;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.partition.ShardBlock;
import io.ingot.core.partition.ShardPlan;
import io.ingot.core.partition.SlotBlock;
import io.ingot.core.partition.WindowSummary;
import io.ingot.core.row.IdRequests;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.Window;
import io.ingot.input.row.RowSpec;
import io.ingot.job.operator.AuditOperator;
import io.ingot.job.operator.DictionaryCommitter;
import io.ingot.job.operator.DictionaryOperator;
import io.ingot.job.operator.ParseOperator;
import io.ingot.job.operator.PlanOperator;
import io.ingot.job.operator.RollupFunction;
import io.ingot.job.operator.Tuning;
import io.ingot.job.operator.ViewOperator;
import io.ingot.job.plan.IngotOptions;
import io.ingot.job.plan.View;
import io.ingot.sink.KeySpread;
import io.ingot.sink.SegmentSink;
import io.ingot.sink.SinkSettings;
import io.ingot.sink.Table;
import io.ingot.sink.dictionary.DictionaryLock;
import io.ingot.state.ShardBlockCodec;
import io.ingot.state.ShardPlanCodec;
import io.ingot.state.SlotBlockCodec;
import io.ingot.state.WindowKeyCodec;
import io.ingot.state.WindowSummaryCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.runtime.operators.sink.CommitterOperatorFactory;

/**
 * Wires the job graph. It is the same in BATCH and in STREAMING.
 *
 * <pre>
 * source -> parse --blocks--> keyBy(window, slot) -> rollup --blocks--> SegmentSink
 *             | notes                                  ^ plans, broadcast
 *             +----------------> audit -> plan --------+
 * </pre>
 */
public final class IngotJob {
  private final StreamExecutionEnvironment env;
  private final Tuning whole;
  private final String prefix;

  /** For a part of someone else's job. Its operators' names and uids start with the prefix. */
  public IngotJob(StreamExecutionEnvironment env, Configuration config, String prefix) {
    this.env = env;
    this.prefix = prefix;
    whole =
        tuning(
            config,
            env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE),
            env.getParallelism());
  }

  /** Sets an environment up for a job that is Ingot's alone. */
  public static IngotJob alone(StreamExecutionEnvironment env) {
    Configuration config = Configuration.fromMap(env.getConfiguration().toMap());
    env.configure(required(config));
    return new IngotJob(env, config, "");
  }

  public void add(RowSpec spec, JobInput input, JobOutput output) {
    // A batch runs its stages one after another, but its views all at once.
    int views = output.views().size();
    boolean staged = whole.sink().sortedInput();
    Tuning tuning =
        whole.amongBranches(staged ? 1 : 1 + views + Math.min(1, output.dictionaries().size()));
    Tuning ofView = staged ? whole.amongBranches(Math.max(1, views)) : tuning;
    List<SingleOutputStreamOperator<SlotBlock>> parsers = input.parse(env, spec, tuning);
    DataStream<SlotBlock> blocks = union(parsers.stream().map(parser -> parser));
    if (output.atStart() != null) {
      blocks =
          named(
              "start",
              blocks.transform(
                  "", new SlotBlockCodec().typeInfo(), new StartOperator<>(output.atStart())));
    }
    if (!output.dictionaries().isEmpty()) {
      blocks =
          blocks.union(
              giveIds(
                  tuning,
                  spec.schema(),
                  output.dictionaries(),
                  union(
                      parsers.stream()
                          .map(parser -> parser.getSideOutput(ParseOperator.REQUESTS)))));
    }
    DataStream<WindowSummary> summaries =
        single(
            "audit",
            union(parsers.stream().map(parser -> parser.getSideOutput(ParseOperator.NOTES)))
                .transform(
                    "",
                    new WindowSummaryCodec().typeInfo(),
                    new AuditOperator(spec, output.audit())));
    List<Table> tables = new ArrayList<>(output.tables().subList(0, 1));
    DataStream<ShardBlock> base = rollUp(tuning, tables, spec.partitioning(), blocks, summaries);
    DataStream<ShardBlock> shards = base;
    for (View view : output.views()) {
      tables.add(output.tables().get(tables.size()));
      SingleOutputStreamOperator<SlotBlock> derived =
          parallel(
              "view" + suffix(tables),
              base.transform(
                  "",
                  new SlotBlockCodec().typeInfo(),
                  new ViewOperator(spec.schema(), view, ofView, output.audit().ofStream())));
      shards =
          shards.union(
              rollUp(
                  tuning,
                  tables,
                  view.partitioning(),
                  derived,
                  derived.getSideOutput(ViewOperator.SUMMARIES)));
    }
    new SegmentSink(tables, tuning.sink(), output.atEnd()).attachTo(shards, prefix + "segments");
  }

  private DataStream<SlotBlock> giveIds(
      Tuning tuning, Schema schema, List<DictionaryLock> locks, DataStream<SlotBlock> requests) {
    KeySpread spread = new KeySpread();
    int partitions = locks.size() * IdRequests.PARTITIONS;
    Window always = Window.of(0, 1);
    SingleOutputStreamOperator<SlotBlock> answers =
        parallel(
            "dictionary",
            requests
                .keyBy(
                    block -> spread.key(always, block.slot(), partitions),
                    new WindowKeyCodec().typeInfo())
                .transform(
                    "",
                    new SlotBlockCodec().typeInfo(),
                    new DictionaryOperator(
                        schema, locks.stream().map(DictionaryLock::store).toList(), tuning)));
    return answers.union(
        single(
            "commit-dictionary",
            answers
                .getSideOutput(DictionaryOperator.DELTAS)
                .transform("", new SlotBlockCodec().typeInfo(), new DictionaryCommitter(locks))));
  }

  /** Plans and rolls up the last of the tables. */
  private DataStream<ShardBlock> rollUp(
      Tuning tuning,
      List<Table> tables,
      Partitioning partitioning,
      DataStream<SlotBlock> blocks,
      DataStream<WindowSummary> summaries) {
    Table table = tables.get(tables.size() - 1);
    DataStream<ShardPlan> plans =
        single(
            "plan" + suffix(tables),
            summaries.transform(
                "",
                new ShardPlanCodec().typeInfo(),
                new PlanOperator(table.schema(), partitioning)));
    KeySpread spread = new KeySpread();
    int slots = tuning.slots();
    RollupFunction rollup =
        new RollupFunction(tables.size() - 1, table.schema(), table.target()::router, tuning);
    return parallel(
        "rollup" + suffix(tables),
        blocks
            .keyBy(
                block -> spread.key(block.window(), block.slot(), slots),
                new WindowKeyCodec().typeInfo())
            .connect(plans.broadcast(rollup.plans()))
            .process(rollup, new ShardBlockCodec().typeInfo()));
  }

  private static String suffix(List<Table> tables) {
    return tables.size() == 1 ? "" : "-" + (tables.size() - 1);
  }

  private <T> SingleOutputStreamOperator<T> parallel(
      String name, SingleOutputStreamOperator<T> operator) {
    return named(name, operator)
        .setParallelism(env.getParallelism())
        .setMaxParallelism(KeySpread.KEY_GROUPS);
  }

  private <T> SingleOutputStreamOperator<T> single(
      String name, SingleOutputStreamOperator<T> operator) {
    return named(name, operator).forceNonParallel();
  }

  private <T> SingleOutputStreamOperator<T> named(
      String name, SingleOutputStreamOperator<T> operator) {
    return operator.name(prefix + name).uid(prefix + name);
  }

  private static <T> DataStream<T> union(Stream<DataStream<T>> streams) {
    return streams.reduce((left, right) -> left.union(right)).orElseThrow();
  }

  /**
   * The graph to submit. Flink gives a committer its sink's parallelism, but only the first gets
   * any work.
   */
  public static StreamGraph graph(StreamExecutionEnvironment env, String name) {
    StreamGraph graph = env.getStreamGraph();
    graph.setJobName(name);
    graph.getStreamNodes().stream()
        .filter(node -> node.getOperatorFactory() instanceof CommitterOperatorFactory)
        .forEach(committer -> graph.setParallelism(committer.getId(), 1, true));
    return graph;
  }

  /** What the job needs of Flink, and its defaults where the user has not chosen. */
  private static Configuration required(Configuration given) {
    Configuration config = new Configuration();
    config.set(PipelineOptions.GENERIC_TYPES, false);
    config.set(PipelineOptions.OBJECT_REUSE, true);
    config.set(PipelineOptions.MAX_PARALLELISM, KeySpread.KEY_GROUPS);
    // Else state that was saved at parallelism 1 could not be restored at any other.
    config.set(
        PipelineOptions.OPERATOR_CHAINING_CHAIN_OPERATORS_WITH_DIFFERENT_MAX_PARALLELISM, false);
    boolean streams =
        given
            .getOptional(ExecutionOptions.RUNTIME_MODE)
            .equals(Optional.of(RuntimeExecutionMode.STREAMING));
    config.set(
        ExecutionOptions.RUNTIME_MODE,
        streams ? RuntimeExecutionMode.STREAMING : RuntimeExecutionMode.BATCH);
    if (streams) {
      config.set(
          StateBackendOptions.STATE_BACKEND,
          given.getOptional(StateBackendOptions.STATE_BACKEND).orElse("rocksdb"));
    }
    return config;
  }

  private static Tuning tuning(Configuration config, RuntimeExecutionMode mode, int parallelism) {
    MemoryBudget memory =
        new MemoryBudget(
            config.getOptional(IngotOptions.MEMORY).map(MemorySize::getBytes).orElse(0L));
    boolean sorted = mode == RuntimeExecutionMode.BATCH && config.get(ExecutionOptions.SORT_INPUTS);
    String scratch =
        config.contains(CoreOptions.TMP_DIRS)
            ? ConfigurationUtils.parseTempDirectories(config)[0]
            : null;
    int slots =
        config.getOptional(IngotOptions.SLOTS).orElse(parallelism * Math.max(2, 32 / parallelism));
    return new Tuning(
        slots,
        (int) config.get(IngotOptions.BLOCK_SIZE).getBytes(),
        new SinkSettings(memory, sorted, scratch));
  }
}
