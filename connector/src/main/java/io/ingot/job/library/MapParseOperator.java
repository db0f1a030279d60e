package io.ingot.job.library;

import io.ingot.input.row.FlattenSpec;
import io.ingot.input.row.MapRecords;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import io.ingot.job.operator.ParseOperator;
import io.ingot.job.operator.Tuning;
import io.ingot.job.plan.EventTime;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.functions.MapFunction;

/**
 * Takes the records of another Flink job. In a stream it keeps its own event time, with all of a
 * subtask's records as one partition.
 */
final class MapParseOperator<T> extends ParseOperator<T, Map<String, ?>> {
  private static final long serialVersionUID = 1L;
  private static final long TICK_MILLIS = 250;
  private static final String ONLY = "input";

  private final FlattenSpec flatten;
  private final MapFunction<T, Map<String, ?>> toFields;

  MapParseOperator(
      RowSpec spec,
      FlattenSpec flatten,
      Tuning tuning,
      EventTime time,
      MapFunction<T, Map<String, ?>> toFields) {
    super(spec, tuning, time);
    this.flatten = flatten;
    this.toFields = toFields;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws
  public void open() throws Exception {
    super.open();
    if (isStream()) {
      getProcessingTimeService()
          .scheduleWithFixedDelay(
              now -> advance(Map.of(ONLY, now), Set.of()), TICK_MILLIS, TICK_MILLIS);
    }
  }

  @Override
  protected Records<Map<String, ?>> open(RowSpec spec, RowReader.Output rows) {
    return new MapRecords(
        spec,
        flatten,
        rows,
        getOperatorName() + " " + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
  }

  @Override
  protected void read(T record) throws Exception {
    begin(ONLY);
    readRecord(toFields.map(record));
  }
}
