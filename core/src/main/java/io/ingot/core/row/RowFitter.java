package io.ingot.core.row;

import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.aggregate.Aggregator;
import io.ingot.core.aggregate.Aggregators;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;
import io.ingot.core.field.BadValueException;
import io.ingot.core.schema.ColumnLimit;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Metric;
import io.ingot.core.schema.Schema;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds each input row to the limits of a target's columns. A value that does not fit must be found
 * in the parser: once it is in a checkpoint, every later attempt to build its segment would fail.
 */
public final class RowFitter {
  private final @Nullable Column time;
  private final int dimensions;

  /** The dimensions, then the metrics. One that takes any value is null. */
  private final List<@Nullable Column> columns = new ArrayList<>();

  private final BitSet misfits = new BitSet();
  private final ByteSink out = new ByteSink();
  private long lastTime = Long.MIN_VALUE;
  private long keyHash;

  private record Column(
      String name, ColumnType type, ColumnLimit limit, Aggregator.@Nullable OfNumber metric) {}

  /** A schema with limits discovers no dimensions. */
  public RowFitter(Schema schema) {
    Map<String, ColumnLimit> limits = schema.limits();
    time = column(Schema.TIME_COLUMN, ColumnType.LONG, null, limits);
    dimensions = schema.dimensions().size();
    schema.dimensions().forEach(key -> columns.add(column(key.name(), key.type(), null, limits)));
    for (Metric metric : schema.metrics()) {
      columns.add(
          Aggregators.of(metric.factory()) instanceof Aggregator.OfNumber number
              ? column(metric.name(), number.type(), number, limits)
              : null);
    }
  }

  private static @Nullable Column column(
      String name,
      ColumnType type,
      Aggregator.@Nullable OfNumber metric,
      Map<String, ColumnLimit> limits) {
    ColumnLimit limit = limits.get(name);
    return limit == null ? null : new Column(name, type, limit, metric);
  }

  /**
   * Tests the row at the start of an array.
   *
   * @return null if it fits. Else the first error, and {@link #bytes} has the row with a null for
   *     each value that does not fit
   * @throws BadValueException if the row cannot be stored even so
   */
  public @Nullable BadValueException fit(byte[] row, long windowStart) throws BadValueException {
    checkTime(Math.max(windowStart, Rows.time(row, 0)));
    BadValueException first = null;
    misfits.clear();
    for (int i = 0, at = Rows.firstDimension(0); i < columns.size(); i++) {
      at = i == dimensions ? Rows.firstMetric(row, 0) : at;
      Column column = columns.get(i);
      try {
        if (column != null) {
          check(column, row, at);
        }
      } catch (BadValueException e) {
        if (!requireNonNull(column).limit.nullable()) {
          throw e;
        }
        misfits.set(i);
        first = first == null ? e : first;
      }
      at = Cells.skip(row, at);
    }
    if (first != null) {
      copyWithNulls(row);
    }
    return first;
  }

  public byte[] bytes() {
    return out.array();
  }

  public long keyHash() {
    return keyHash;
  }

  private void checkTime(long storedTime) throws BadValueException {
    if (time != null && storedTime != lastTime) {
      convert(time, storedTime);
      lastTime = storedTime;
    }
  }

  private static void check(Column column, byte[] row, int cell) throws BadValueException {
    int header = Cells.header(row, cell);
    if (header == Cells.NULL) {
      if (!column.limit.nullable()) {
        throw cannotHold(column, "null");
      }
      return;
    }
    if (header == Cells.LIST && !column.limit.lists()) {
      throw cannotHold(
          column,
          "several values, such as "
              + Messages.quote(String.valueOf(KeyValues.at(column.type, row, cell))));
    }
    if (column.type != ColumnType.STRING) {
      checkRange(column, row, Cells.start(cell, header), Cells.length(header));
    }
    if (column.metric == null && column.limit.conversion() != null) {
      convert(column, KeyValues.at(column.type, row, cell));
    }
  }

  private static void checkRange(Column column, byte[] row, int from, int length)
      throws BadValueException {
    boolean whole = column.type == ColumnType.LONG;
    long bits;
    if (column.metric == null) {
      long key = Cells.keyNumber(Bytes.getLong(row, from));
      bits = whole ? key : Cells.sortable(key);
    } else {
      bits = column.metric.finish(row, from, length);
    }
    if (!column.limit.range().holds(column.type, bits)) {
      throw cannotHold(
          column,
          Messages.quote(
              whole ? String.valueOf(bits) : String.valueOf(Double.longBitsToDouble(bits))));
    }
  }

  private static void convert(Column column, @Nullable Object value) throws BadValueException {
    ColumnLimit.Conversion conversion = column.limit.conversion();
    if (value instanceof List<?> list) {
      for (Object element : list) {
        convert(column, element);
      }
    } else if (value != null && conversion != null) {
      try {
        conversion.check(value);
      } catch (IngotException e) {
        throw new BadValueException(requireNonNull(e.getMessage()));
      }
    }
  }

  private static BadValueException cannotHold(Column column, String value) {
    return new BadValueException(
        "the column "
            + Messages.quote(column.name)
            + " is "
            + column.limit.storedAs()
            + ", and cannot hold "
            + value);
  }

  private void copyWithNulls(byte[] row) {
    Rows.begin(out, Rows.time(row, 0));
    copyCells(row, Rows.firstDimension(0), 0, dimensions);
    keyHash = Rows.endKey(out);
    out.writeVarLong(Rows.events(row, 0));
    copyCells(row, Rows.firstMetric(row, 0), dimensions, columns.size());
    Rows.end(out);
  }

  private void copyCells(byte[] row, int firstCell, int fromColumn, int toColumn) {
    for (int i = fromColumn, at = firstCell; i < toColumn; i++, at = Cells.skip(row, at)) {
      if (misfits.get(i)) {
        Cells.writeNull(out);
      } else {
        out.write(row, at, Cells.skip(row, at) - at);
      }
    }
  }
}
