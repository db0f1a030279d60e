package io.ingot.input.row;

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
 * All that it takes to turn a record's fields into a binary row, whatever the input's format.
 *
 * @param transforms expressions by the name of the field that they make
 * @param filter Druid's JSON, or null to keep every row
 * @param combines whether each metric merges a stored column of its own name, whatever its {@code
 *     fieldName}
 */
public record RowSpec(
    TimeColumn timeColumn,
    Map<String, String> transforms,
    @Nullable String filter,
    Lookups lookups,
    Schema schema,
    Bucketing bucketing,
    Partitioning partitioning,
    BadRowLimit badRows,
    boolean combines)
    implements Serializable {

  /** The same rows, from stored segments. */
  public RowSpec ofSegments(TimeColumn time, boolean mergesStored) {
    return new RowSpec(
        time, transforms, filter, lookups, schema, bucketing, partitioning, badRows, mergesStored);
  }

  public RowSpec within(Bucketing other) {
    return new RowSpec(
        timeColumn, transforms, filter, lookups, schema, other, partitioning, badRows, combines);
  }

  /** The same rows, as a target places and limits them. */
  public RowSpec placedBy(Partitioning other, Map<String, ColumnLimit> limits) {
    return new RowSpec(
        timeColumn,
        transforms,
        filter,
        lookups,
        schema.limitedTo(limits),
        bucketing,
        other,
        badRows,
        combines);
  }

  public RowSpec toleratingBadRows() {
    return new RowSpec(
        timeColumn,
        transforms,
        filter,
        lookups,
        schema,
        bucketing,
        partitioning,
        BadRowLimit.ANY,
        combines);
  }
}
