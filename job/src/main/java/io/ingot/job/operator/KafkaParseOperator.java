package io.ingot.job.operator;

import java.util.HashMap;
import java.util.Map;
import io.ingot.job.kafka.Positions;
import org.apache.kafka.common.TopicPartition;
import static java.util.Objects.requireNonNull;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.Window;
import io.ingot.job.kafka.Polled;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.RowReader;
import java.util.List;
import org.apache.flink.api.common.accumulators.LongMinimum;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.jspecify.annotations.Nullable;

/** Parses Kafka's records. In a stream it alone controls event time: see {@link StreamClock}. */
public final class KafkaParseOperator extends ParseOperator<Polled> {
  /** The accumulator that counts the records read. */
  public static final String RECORDS_READ = "ingot.records-read";

  /** The accumulator that holds the records that wait in Kafka. */
  public static final String LAG = "ingot.lag";

  /** The accumulator that holds the watermark. */
  public static final String WATERMARK = "ingot.watermark";

  private static final long serialVersionUID = 1L;

  private final Bucketing bucketing;
  private final @Nullable StreamTime rules;
private final @Nullable Positions stoppedAt;

/** The next offsets, once the reader has told them. */
private transient @Nullable Map<TopicPartition, Long> positions;

  /** The parallelism, then the watermark. */
  private transient ListState<long[]> savedWatermark;

  private transient @Nullable StreamClock clock;
  private transient LongMinimum shownWatermark;

  /** Without rules of time, it reads a topic as it would files. */
  public KafkaParseOperator(ReadSpec spec, Tuning tuning, @Nullable StreamTime rules, @Nullable Positions stoppedAt) {
    super(spec, tuning);
    this.bucketing = spec.bucketing();
    this.rules = rules;
this.stoppedAt = stoppedAt;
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
        rules == null
            ? null
            : new StreamClock(rules, bucketing, restored, System::currentTimeMillis);
    shownWatermark = new LongMinimum();
    getRuntimeContext().addAccumulator(WATERMARK, shownWatermark);
    getMetricGroup()
        .addGroup("ingot")
        .gauge("watermark", () -> clock == null ? Long.MIN_VALUE : clock.watermark());
  }

  @Override
  void read(Polled polled, RowReader reader) throws Exception {
    if (polled instanceof Polled.Records records) {
      if (clock != null) {
        clock.begin(records.partition());
      }
      records.records().forEach(reader::read);
if (positions != null && !records.records().isEmpty()) { positions.put(records.partition(), records.records().get(records.records().size() - 1).offset() + 1); }
      getRuntimeContext().getLongCounter(RECORDS_READ).add((long) records.records().size());
    } else if (clock != null) {
      Polled.Status status = (Polled.Status) polled;
      positions = new HashMap<>(status.positions());
advanceTo(clock.advance(status));
      shownWatermark.resetLocal();
      shownWatermark.add(clock.watermark());
      getRuntimeContext().getLongCounter(LAG).resetLocal();
      getRuntimeContext().getLongCounter(LAG).add(status.lag());
    }
  }

  /** Here and not in the reader, which never learns of {@code flink stop --drain}. */
@Override public void finish() throws Exception {
if (stoppedAt != null) { stoppedAt.write(requireNonNull(positions, "the job was drained before it had started to read")); }
super.finish();
}

@Override boolean accepts(long time) {
    return clock == null || clock.accepts(time);
  }

  @Override
  Window place(Window bucket, long time) {
    return clock == null ? bucket : clock.place(bucket, time);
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
}
