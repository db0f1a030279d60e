package io.ingot.job.operator;

import io.ingot.core.audit.ParserNote;
import io.ingot.core.audit.Reject;
import io.ingot.core.partition.SlotBlock;
import io.ingot.core.partition.Summarizer;
import io.ingot.core.row.Block;
import io.ingot.core.row.BlockBuffers;
import io.ingot.core.row.Combiner;
import io.ingot.core.row.Rows;
import io.ingot.core.time.Window;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.RowReader;
import io.ingot.job.source.Chunk;
import io.ingot.state.ParserNoteCodec;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;

/**
 * Parses chunks, combines equal keys, and emits blocks by window and slot. Summaries, rejects and
 * tallies go to a side output. It keeps no state: all that it holds is emitted before each
 * checkpoint barrier and each watermark.
 */
public final class ParseOperator extends AbstractStreamOperator<SlotBlock>
    implements OneInputStreamOperator<Chunk, SlotBlock> {
  public static final OutputTag<ParserNote> NOTES =
      new OutputTag<>("notes", new ParserNoteCodec().typeInfo());

  /** The accumulator that counts how much of the input files was read. */
  public static final String BYTES_READ = "ingot.bytes-read";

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
  private transient LongCounter bytesRead;
  private transient LongCounter bytesEmitted;

  public ParseOperator(ReadSpec spec, Tuning tuning) {
    this.spec = spec;
    this.tuning = tuning;
  }

  @Override
  public void open() throws Exception {
    super.open();
    bytesRead = getRuntimeContext().getLongCounter(BYTES_READ);
    bytesEmitted = getRuntimeContext().getLongCounter(BYTES_EMITTED);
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
              public void row(Window window, byte[] row, long keyHash) {
                int tag = summarizer.tag(window);
                summarizer.add(tag, row, keyHash, combiner.add(tag, row, 0));
              }

              @Override
              public void reject(Reject reject) {
                note(new ParserNote.OfReject(reject));
              }
            });
  }

  @Override
  public void processElement(StreamRecord<Chunk> chunk) {
    reader.read(chunk.getValue());
    bytesRead.add(chunk.getValue().storedBytes());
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
    note(new ParserNote.OfTally(reader.takeTally()));
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    flush();
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    flush();
    super.processWatermark(watermark);
  }

  /**
   * Idleness stops here. Past this point it would let a window fire before its plan has arrived.
   */
  @Override
  public void processWatermarkStatus(WatermarkStatus status) {}
}
