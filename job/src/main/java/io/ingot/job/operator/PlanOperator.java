package io.ingot.job.operator;

import io.ingot.core.partition.CommitGroup;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.partition.ShardPlan;
import io.ingot.core.partition.WindowSummary;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.Window;
import io.ingot.state.WindowSummaryCodec;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Merges each window's summaries, and emits its shard plan just ahead of the watermark that closes
 * it. The rollup waits for that same watermark, so it always has the plan. It runs at parallelism
 * 1.
 */
public final class PlanOperator extends AbstractStreamOperator<ShardPlan>
    implements OneInputStreamOperator<WindowSummary, ShardPlan> {
  private static final long serialVersionUID = 1L;

  private final Schema schema;
  private final Partitioning partitioning;
  private transient ListState<WindowSummary> saved;
  private transient NavigableMap<Window, WindowSummary> open;

  public PlanOperator(Schema schema, Partitioning partitioning) {
    this.schema = schema;
    this.partitioning = partitioning;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    saved =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>("open-windows", new WindowSummaryCodec().typeInfo()));
    open = new TreeMap<>();
    saved.get().forEach(this::add);
    getMetricGroup().addGroup("ingot").gauge("openWindows", () -> open.size());
  }

  @Override
  public void processElement(StreamRecord<WindowSummary> summary) {
    add(summary.getValue());
  }

  private void add(WindowSummary summary) {
    open.computeIfAbsent(summary.window(), WindowSummary::new).merge(summary);
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    Map<Window, WindowSummary> closing =
        open.headMap(new Window(Long.MAX_VALUE, Long.MAX_VALUE, watermark.getTimestamp()), true);
    CommitGroup group =
        new CommitGroup(
            watermark.getTimestamp(),
            closing.values().stream().mapToLong(WindowSummary::events).sum());
    for (WindowSummary summary : closing.values()) {
      output.collect(new StreamRecord<>(ShardPlan.of(summary, schema, partitioning, group)));
    }
    closing.clear();
    super.processWatermark(watermark);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    saved.clear();
    for (WindowSummary summary : open.values()) {
      // A copy, because Flink writes the checkpoint while more summaries merge.
      WindowSummary copy = new WindowSummary(summary.window());
      copy.merge(summary);
      saved.add(copy);
    }
  }
}
