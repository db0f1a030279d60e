package io.ingot.job.operator;

import io.ingot.sink.Failures;
import io.ingot.sink.TaskManagerSlots;
import io.ingot.core.audit.ParserNote;
import io.ingot.core.audit.Reject;
import io.ingot.core.audit.Tally;
import io.ingot.core.partition.SlotBlock;
import io.ingot.core.partition.Summarizer;
import io.ingot.core.row.Block;
import io.ingot.core.row.BlockBuffers;
import io.ingot.core.row.Combiner;
import io.ingot.core.row.Rows;
import io.ingot.core.time.Window;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.RowReader;
import io.ingot.state.ParserNoteCodec;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;

/**
 * Parses input, combines equal keys, and emits blocks by window and slot. Summaries, rejects and
 * tallies go to a side output. It keeps no rows in state: all that it holds is emitted before each
 * checkpoint barrier, and before any watermark that closes one of its windows.
 */
public abstract class ParseOperator<T> extends AbstractStreamOperator<SlotBlock>
    implements OneInputStreamOperator<T, SlotBlock> {
  public static final OutputTag<ParserNote> NOTES =
      new OutputTag<>("notes", new ParserNoteCodec().typeInfo());

  /** The accumulator that counts the bytes of rows that were emitted. */
  public static final String BYTES_EMITTED = "ingot.bytes-parsed";

  private static final long serialVersionUID = 1L;
  private static final int MOST_BUFFERS = 1 << 20;

  private final ReadSpec spec;
  private final Tuning tuning;
  private transient RowReader reader;
  private transient Summarizer summarizer;
  private transient Combiner combiner;
  private transient BlockBuffers blocks;
  private transient LongCounter bytesEmitted;
  private transient Map<Tally.Outcome, Counter> outcomes;
  private transient long emittedWatermark;

  ParseOperator(ReadSpec spec, Tuning tuning) {
    this.spec = spec;
    this.tuning = tuning;
  }

  abstract void read(T input, RowReader rows) throws Exception;

  /** Whether a row of this time is wanted at all. */
  boolean accepts(long time) {
    return true;
  }

  /** The window of a row in a segment's interval. */
  Window place(Window bucket, long time) {
    return bucket;
  }

  @Override
  public void open() throws Exception {
    super.open();
    TaskManagerSlots.note(getRuntimeContext());
emittedWatermark = Long.MIN_VALUE;
    bytesEmitted = getRuntimeContext().getLongCounter(BYTES_EMITTED);
    MetricGroup metrics = getMetricGroup().addGroup("ingot");
    outcomes =
        Arrays.stream(Tally.Outcome.values())
            .collect(
                Collectors.toMap(
                    outcome -> outcome,
                    outcome ->
                        metrics.counter(
                            "rows"
                                + com.google.common.base.CaseFormat.UPPER_UNDERSCORE.to(
                                    com.google.common.base.CaseFormat.UPPER_CAMEL,
                                    outcome.name()))));
    summarizer =
        new Summarizer(
            spec.schema(),
            spec.partitioning(),
            getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
    blocks = new BlockBuffers(tuning.blockBytes(), tuning.memory().blocks(), this::emit);
    combiner = new Combiner(spec.schema(), tuning.memory().combiner(), this::addToBlock);
    reader =
        new RowReader(
            spec,
            new RowReader.Output() {
              @Override
              public boolean accepts(long time) {
                return ParseOperator.this.accepts(time);
              }

              @Override
              public void row(Window bucket, long time, byte[] row, long keyHash) {
                int tag = summarizer.tag(place(bucket, time));
                summarizer.add(tag, row, keyHash, combiner.add(tag, row, 0));
              }

              @Override
              public void reject(Reject reject) {
                note(new ParserNote.OfReject(reject));
              }
            });
  }

  @Override
  public void processElement(StreamRecord<T> input) throws Exception {
    Failures.guard(() -> read(input.getValue(), reader));
    if (summarizer.bytes() > tuning.memory().blocks()
        || (long) summarizer.windows() * tuning.slots() > MOST_BUFFERS) {
      flush();
    }
  }

  private void addToBlock(int tag, byte[] bytes, int row) {
    // The hash's high bits pick the slot, as its low bits place the row in the rollup's table.
    int slot = (int) (Integer.toUnsignedLong(Rows.hash(bytes, row)) * tuning.slots() >>> 32);
    blocks.add(tag * tuning.slots() + slot, bytes, row);
  }

  private void emit(int destination, Block block) {
    output.collect(
        new StreamRecord<>(
            new SlotBlock(
                summarizer.window(destination / tuning.slots()),
                destination % tuning.slots(),
                block)));
    bytesEmitted.add(block.length());
  }

  private void note(ParserNote note) {
    output.collect(NOTES, new StreamRecord<>(note));
  }

  private void flush() {
    combiner.flush();
    blocks.flush();
    summarizer.drain(summary -> note(new ParserNote.OfSummary(summary)));
    Tally tally = reader.takeTally();
    outcomes.forEach((outcome, counter) -> counter.inc(tally.count(outcome)));
    note(new ParserNote.OfTally(tally));
  }

  /** Moves event time on. */
  final void advanceTo(long watermark) throws Exception {
    if (watermark > emittedWatermark) {
      if (summarizer.firstFiringTime() <= watermark) {
        flush();
      }
      emittedWatermark = watermark;
      super.processWatermark(new Watermark(watermark));
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    flush();
  }

  /**
   * A source's watermarks and idleness stop here: either could let a window fire before its plan
   * has arrived.
   */
  @Override
  public void processWatermark(Watermark watermark) {}

  @Override
  public void processWatermarkStatus(WatermarkStatus status) {}

  /** The end of the input closes every window, also where the source was idle by then. */
  @Override
  public void finish() throws Exception {
    advanceTo(Long.MAX_VALUE);
  }
}
