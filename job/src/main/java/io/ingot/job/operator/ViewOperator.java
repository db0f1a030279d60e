package io.ingot.job.operator;

import static java.util.Objects.requireNonNull;

import io.ingot.core.aggregate.DistinctAggregator;
import io.ingot.core.bytes.Cells;
import io.ingot.core.bytes.KeyHash;
import io.ingot.core.partition.RowDeriver;
import io.ingot.core.partition.ShardBlock;
import io.ingot.core.partition.SlotBlock;
import io.ingot.core.partition.Summarizer;
import io.ingot.core.partition.WindowSummary;
import io.ingot.core.row.Block;
import io.ingot.core.row.Rows;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.BucketFinder;
import io.ingot.core.time.Window;
import io.ingot.job.plan.View;
import io.ingot.state.WindowSummaryCodec;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/**
 * Makes a view's rows from the base's rolled-up ones, as the parser makes those from the input. In
 * a stream a view's window closes with the base's, so the two never differ by more than one commit.
 */
public final class ViewOperator extends AbstractStreamOperator<SlotBlock>
    implements OneInputStreamOperator<ShardBlock, SlotBlock> {
  public static final OutputTag<WindowSummary> SUMMARIES =
      new OutputTag<>("summaries", new WindowSummaryCodec().typeInfo());

  private static final long serialVersionUID = 1L;

  private final Schema base;
  private final View view;
  private Tuning tuning;
  private final boolean ofStream;

  private transient RowDeriver deriver;
  private transient BucketFinder buckets;
  private transient Summarizer summarizer;
  private transient SlotBuffers blocks;
  private transient int[] distinctMetrics;

  public ViewOperator(Schema base, View view, Tuning tuning, boolean ofStream) {
    this.base = base;
    this.view = view;
    this.tuning = tuning;
    this.ofStream = ofStream;
  }

  @Override
  public void open() throws Exception {
    super.open();
    tuning = tuning.inTask(getRuntimeContext());
    Schema schema = view.rows().schema();
    deriver = new RowDeriver(base, view.rows());
    buckets = new BucketFinder(view.bucketing());
    summarizer = new Summarizer(schema, view.partitioning(), 0);
    blocks =
        new SlotBuffers(
            schema, tuning, summarizer::window, block -> output.collect(new StreamRecord<>(block)));
    distinctMetrics =
        IntStream.range(0, schema.metrics().size())
            .filter(i -> schema.metrics().get(i).dictionary() != null)
            .toArray();
  }

  @Override
  public void processElement(StreamRecord<ShardBlock> record) {
    Window from = record.getValue().shard().window();
    Window bucket = requireNonNull(buckets.windowOf(from.start()));
    int tag =
        summarizer.tag(
            ofStream ? new Window(bucket.start(), bucket.end(), from.firingTime()) : bucket);
    Block block = record.getValue().block();
    byte[] bytes = block.bytes();
    for (int row = 0; row < block.length(); row += Rows.length(bytes, row)) {
      long time = Math.max(from.start(), Rows.time(bytes, row));
      long hash = deriver.derive(bytes, row, time, buckets.truncate(time));
      summarizer.add(tag, deriver.bytes(), hash, blocks.add(tag, deriver.bytes()));
      for (int metric : distinctMetrics) {
        weighIds(tag, hash, metric);
      }
    }
    if (summarizer.bytes() > tuning.memory().blocks() || blocks.isCrowded(summarizer.windows())) {
      flush();
    }
  }

  private void weighIds(int tag, long keyHash, int metric) {
    byte[] row = deriver.bytes();
    int cell = Rows.firstMetric(row, 0);
    for (int i = 0; i < metric; i++) {
      cell = Cells.skip(row, cell);
    }
    DistinctAggregator.forEachId(
        row, cell, id -> summarizer.addId(tag, keyHash + KeyHash.mix(id) + metric));
  }

  private void flush() {
    blocks.flush();
    summarizer.drain(summary -> output.collect(SUMMARIES, new StreamRecord<>(summary)));
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    if (summarizer.firstFiringTime() <= watermark.getTimestamp()) {
      flush();
    }
    super.processWatermark(watermark);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    flush();
  }
}
