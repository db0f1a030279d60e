package io.ingot.job.parse;

import io.ingot.core.audit.BadRowLimit;
import io.ingot.core.field.Lookups;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.schema.ColumnLimit;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.TimeColumn;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to turn records into binary rows.
 *
 * @param kafkaColumns null unless fields come from around a Kafka record's value
 * @param transforms expressions by the name of the field that they make
 * @param filter Druid's JSON, or null to keep every row
 */
public record ReadSpec(
    InputFormat format,
    @Nullable KafkaColumns kafkaColumns,
    TimeColumn timeColumn,
    Map<String, String> transforms,
    @Nullable String filter,
    Lookups lookups,
    Schema schema,
    Bucketing bucketing,
    Partitioning partitioning,
    BadRowLimit badRows)
    implements Serializable {

  /** The same rows, from records of another kind. */
  public ReadSpec reading(InputFormat other, TimeColumn time) {
    return new ReadSpec(
        other,
        kafkaColumns,
        time,
        transforms,
        filter,
        lookups,
        schema,
        bucketing,
        partitioning,
        badRows);
  }

  public ReadSpec within(Bucketing other) {
    return new ReadSpec(
        format,
        kafkaColumns,
        timeColumn,
        transforms,
        filter,
        lookups,
        schema,
        other,
        partitioning,
        badRows);
  }

  public ReadSpec placedBy(Partitioning other, Map<String, ColumnLimit> limits) {
    return new ReadSpec(
        format,
        kafkaColumns,
        timeColumn,
        transforms,
        filter,
        lookups,
        schema.limitedTo(limits),
        bucketing,
        other,
        badRows);
  }

  public ReadSpec tolerating(long maxRows) {
    return new ReadSpec(
        format,
        kafkaColumns,
        timeColumn,
        transforms,
        filter,
        lookups,
        schema,
        bucketing,
        partitioning,
        BadRowLimit.of(maxRows));
  }
}
