package io.ingot.job.operator;

import io.ingot.job.kafka.Polled;
import io.ingot.job.parse.MapRecords;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.Records;
import io.ingot.job.parse.RowReader;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Takes the records of another Flink job. In a stream it keeps its own event time, as if they were
 * one partition of a topic.
 */
public final class MapParseOperator<T> extends ParseOperator<T, Map<String, ?>> {
  private static final long serialVersionUID = 1L;
  private static final long TICK_MILLIS = 250;
  private static final TopicPartition ONLY = new TopicPartition("input", 0);

  private final MapFunction<T, Map<String, ?>> toFields;

  /** Without rules of time, the input is read as files are. */
  public MapParseOperator(
      ReadSpec spec,
      Tuning tuning,
      @Nullable StreamTime rules,
      MapFunction<T, Map<String, ?>> toFields) {
    super(spec, tuning, rules);
    this.toFields = toFields;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws
  public void open() throws Exception {
    super.open();
    if (clock() != null) {
      getProcessingTimeService()
          .scheduleWithFixedDelay(
              now -> advance(new Polled.Status(Map.of(), Map.of(ONLY, now), Set.of(), 0)),
              TICK_MILLIS,
              TICK_MILLIS);
    }
  }

  @Override
  Records<Map<String, ?>> open(ReadSpec spec, RowReader.Output rows) {
    return new MapRecords(
        spec,
        rows,
        getOperatorName() + " " + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
  }

  @Override
  void read(T record) throws Exception {
    StreamClock clock = clock();
    if (clock != null) {
      clock.begin(ONLY);
    }
    readRecord(toFields.map(record));
  }
}
