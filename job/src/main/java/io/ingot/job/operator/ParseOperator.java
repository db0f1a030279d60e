package io.ingot.job.operator;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CaseFormat;
import io.ingot.core.audit.InputStats;
import io.ingot.core.audit.ParserNote;
import io.ingot.core.audit.Reject;
import io.ingot.core.field.DistinctValues;
import io.ingot.core.partition.SlotBlock;
import io.ingot.core.partition.Summarizer;
import io.ingot.core.row.DiscoveredNames;
import io.ingot.core.time.Window;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import io.ingot.input.row.StreamRecords;
import io.ingot.io.retry.Failures;
import io.ingot.job.plan.EventTime;
import io.ingot.job.plan.StreamTime;
import io.ingot.state.ParserNoteCodec;
import io.ingot.state.SlotBlockCodec;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Parses input, combines equal keys, and emits blocks by window and slot. Summaries, rejects and
 * stats go to a side output. It keeps no rows in state: all that it holds is emitted before each
 * checkpoint barrier, and before any watermark that closes one of its windows. In a stream it alone
 * controls event time: see {@link StreamClock}.
 */
public abstract class ParseOperator<T, R> extends AbstractStreamOperator<SlotBlock>
    implements OneInputStreamOperator<T, SlotBlock> {
  public static final OutputTag<ParserNote> NOTES =
      new OutputTag<>("notes", new ParserNoteCodec().typeInfo());

  /** Blocks of {@link IdRequests}. */
  public static final OutputTag<SlotBlock> REQUESTS =
      new OutputTag<>("requests", new SlotBlockCodec().typeInfo());

  /** The accumulator that counts the bytes of rows that were emitted. */
  public static final String BYTES_EMITTED = "ingot.bytes-parsed";

  private static final long serialVersionUID = 1L;

  private final RowSpec spec;
  private Tuning tuning;
  private final EventTime time;
  private transient Records<R> records;
  private transient DiscoveredNames discoveredNames;
  private transient Summarizer summarizer;
  private transient SlotBuffers blocks;
  private transient @Nullable RequestBuffers requests;
  private transient LongCounter bytesEmitted;
  private transient Map<InputStats.Outcome, Counter> outcomes;
  private transient Counter rowsRead;
  private transient long emittedWatermark;

  /** The parallelism, then the watermark. */
  private transient ListState<long[]> savedWatermark;

  private transient @Nullable StreamClock clock;

  protected ParseOperator(RowSpec spec, Tuning tuning, EventTime time) {
    this.spec = spec;
    this.tuning = tuning;
    this.time = time;
  }

  protected abstract Records<R> open(RowSpec spec, RowReader.Output rows);

  /** Hands each of an element's records to {@link #readRecord}. */
  protected abstract void read(T input) throws Exception;

  protected final boolean isStream() {
    return clock != null;
  }

  /** Says which partition of a stream the next records come from. */
  protected final void begin(Object partition) {
    if (clock != null) {
      clock.begin(partition);
    }
  }

  /**
   * The watermark is restored so that late rows go on being gathered. After a rescale it would be
   * that of other partitions, so it starts over: late rows then open their old windows again for a
   * moment. Union state would avoid that, but fails every checkpoint once one reader has finished.
   */
  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    savedWatermark =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>(
                    "watermark", PrimitiveArrayTypeInfo.LONG_PRIMITIVE_ARRAY_TYPE_INFO));
    long restored = Long.MIN_VALUE;
    for (long[] saved : savedWatermark.get()) {
      restored = saved[0] == parallelism() ? saved[1] : Long.MIN_VALUE;
    }
    clock =
        time instanceof StreamTime rules
            ? new StreamClock(rules, spec.bucketing(), restored, System::currentTimeMillis)
            : null;
    getMetricGroup()
        .addGroup("ingot")
        .gauge("watermark", () -> clock == null ? Long.MIN_VALUE : clock.watermark());
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    savedWatermark.update(
        clock == null ? List.of() : List.of(new long[] {parallelism(), clock.watermark()}));
  }

  private int parallelism() {
    return getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
  }

  @Override
  public void open() throws Exception {
    super.open();
    tuning = tuning.inTask(getRuntimeContext());
    emittedWatermark = Long.MIN_VALUE;
    bytesEmitted = getRuntimeContext().getLongCounter(BYTES_EMITTED);
    MetricGroup metrics = getMetricGroup().addGroup("ingot");
    rowsRead = metrics.counter("rowsRead");
    outcomes = new EnumMap<>(InputStats.Outcome.class);
    for (InputStats.Outcome outcome : InputStats.Outcome.values()) {
      String name = CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, outcome.name());
      outcomes.put(outcome, metrics.counter("rows" + name));
    }
    summarizer =
        new Summarizer(
            spec.schema(),
            spec.partitioning(),
            getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
    blocks = new SlotBuffers(spec.schema(), tuning, summarizer::window, this::emit);
    requests =
        spec.schema().dictionaries().isEmpty()
            ? null
            : new RequestBuffers(
                spec.schema(),
                tuning,
                summarizer,
                block -> output.collect(REQUESTS, new StreamRecord<>(block)));
    discoveredNames = new DiscoveredNames();
    records =
        clock == null ? open(spec, new Rows()) : new StreamRecords<>(() -> open(spec, new Rows()));
  }

  /** Takes what the reader makes of the input. */
  private final class Rows implements RowReader.Output {
    @Override
    public boolean accepts(long time) {
      return clock == null || clock.accepts(time);
    }

    @Override
    public void row(Window bucket, long time, byte[] row, long keyHash, DistinctValues distinct) {
      int tag = summarizer.tag(clock == null ? bucket : clock.place(bucket, time));
      summarizer.add(tag, row, keyHash, blocks.add(tag, row));
      if (requests != null) {
        requests.add(tag, row, keyHash, distinct);
      }
    }

    @Override
    public void reject(Reject reject) {
      note(new ParserNote.OfReject(reject));
    }

    @Override
    public boolean proceed(long storedBytes) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancelTaskException();
      }
      getRuntimeContext().getLongCounter(FileParseOperator.BYTES_READ).add(storedBytes);
      flushIfFull();
      return true;
    }

    @Override
    public boolean isStream() {
      return clock != null;
    }

    @Override
    public DiscoveredNames discoveredNames() {
      return discoveredNames;
    }
  }

  protected final void readRecord(R record) {
    records.read(record);
  }

  @Override
  public void processElement(StreamRecord<T> input) throws Exception {
    Failures.guard(() -> read(input.getValue()));
    flushIfFull();
  }

  private void flushIfFull() {
    if (summarizer.bytes() > tuning.memory().blocks() || blocks.isCrowded(summarizer.windows())) {
      flush();
    }
  }

  private void emit(SlotBlock block) {
    output.collect(new StreamRecord<>(block));
    bytesEmitted.add(block.block().length());
  }

  private void note(ParserNote note) {
    output.collect(NOTES, new StreamRecord<>(note));
  }

  private void flush() {
    blocks.flush();
    if (requests != null) {
      requests.flush();
    }
    summarizer.drain(summary -> note(new ParserNote.OfSummary(summary)));
    InputStats stats = records.rows().takeStats();
    rowsRead.inc(stats.read());
    outcomes.forEach((outcome, counter) -> counter.inc(stats.count(outcome)));
    note(new ParserNote.OfStats(stats));
  }

  /** Moves a stream's event time on, and returns the watermark. See {@link StreamClock#advance}. */
  protected final long advance(Map<?, Long> readUpTo, Set<?> finished) throws Exception {
    long watermark = requireNonNull(clock).advance(readUpTo, finished);
    advanceTo(watermark);
    return watermark;
  }

  private void advanceTo(long watermark) throws Exception {
    if (watermark > emittedWatermark) {
      if (summarizer.firstFiringTime() <= watermark) {
        flush();
        if (discoveredNames.isCrowded() && records instanceof StreamRecords<R> stream) {
          discoveredNames = new DiscoveredNames();
          stream.renew();
        }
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

  @Override
  public void close() throws Exception {
    if (records != null) {
      records.close();
    }
    super.close();
  }
}
