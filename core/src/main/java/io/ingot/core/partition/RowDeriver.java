package io.ingot.core.partition;

import static java.util.Objects.requireNonNull;

import io.ingot.core.aggregate.Aggregator;
import io.ingot.core.aggregate.Aggregators;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Cells;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Expression;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.field.Lookups;
import io.ingot.core.row.DimensionWriter;
import io.ingot.core.row.KeyValues;
import io.ingot.core.row.Rows;
import io.ingot.core.schema.Derivation;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Metric;
import io.ingot.core.schema.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes a view's or a projection's row from one of the base table's. What it can, it copies as
 * bytes.
 */
public final class RowDeriver {
  private final PartitionCells cells;
  private final List<String> names;
  private final Map<Integer, Field> inputs = new LinkedHashMap<>();
  private final List<Expression> expressions = new ArrayList<>();
  private final FieldRow fields;
  private final Field time = new Field(Schema.TIME_COLUMN);
  private final Derivation derivation;
  private final Map<String, Field> computed = new HashMap<>();
  private final @Nullable DimensionWriter[] writers;
  private final int[] mergedFrom;
  private final Aggregator.@Nullable Reader[] readers;
  private final int[] states;
  private final ByteSink out = new ByteSink();

  public RowDeriver(Schema base, Derivation derivation) {
    this.derivation = derivation;
    Schema schema = derivation.schema();
    names = new ArrayList<>(schema.dimensions().stream().map(Dimension::name).toList());
    fields = new FieldRow(this::field);
    writers = new DimensionWriter[schema.dimensions().size()];
    for (int i = 0; i < writers.length; i++) {
      Dimension dimension = schema.dimensions().get(i);
      writers[i] = isComputed(dimension.name()) ? new DimensionWriter(dimension, fields) : null;
    }
    List<String> baseMetrics = base.metrics().stream().map(Metric::name).toList();
    mergedFrom = new int[schema.metrics().size()];
    readers = new Aggregator.Reader[mergedFrom.length];
    for (int i = 0; i < readers.length; i++) {
      Metric metric = schema.metrics().get(i);
      String source = derivation.merged().get(metric.name());
      mergedFrom[i] = source == null ? -1 : baseMetrics.indexOf(source);
      readers[i] = source == null ? Aggregators.reader(metric.factory(), fields) : null;
    }
    states = new int[baseMetrics.size() + 1];
    cells = new PartitionCells(base, names);
  }

  private boolean isComputed(String name) {
    return name.equals(Schema.TIME_COLUMN) || derivation.expressions().containsKey(name);
  }

  private Field field(String name) {
    String source = derivation.expressions().get(name);
    if (name.equals(Schema.TIME_COLUMN)) {
      return time;
    } else if (source == null) {
      if (!names.contains(name)) {
        names.add(name);
      }
      return inputs.computeIfAbsent(names.indexOf(name), index -> new Field(name));
    } else if (!computed.containsKey(name)) {
      Expression expression =
          Expression.of(name, Lookups.NONE.expression(source), fields, warning -> {});
      expressions.add(expression);
      computed.put(name, expression.result());
    }
    return requireNonNull(computed.get(name));
  }

  /**
   * Leaves the new row at the start of {@link #bytes}, and returns its key's hash.
   *
   * @param storedTime the base row's time as its segment has it
   * @param newTime the new row's
   */
  public long compute(byte[] bytes, int row, long storedTime, long newTime)
      throws BadValueException {
    cells.seek(bytes, row);
    evaluate(bytes, row, storedTime);
    Rows.begin(out, newTime);
    for (int i = 0; i < writers.length; i++) {
      writeDimension(i, bytes, row);
    }
    long hash = Rows.endKey(out);
    out.writeVarLong(Rows.events(bytes, row));
    writeMetrics(bytes, row);
    Rows.end(out);
    return hash;
  }

  /** Like {@link #compute}, for a view. That only copies, so it meets no bad value. */
  public long derive(byte[] bytes, int row, long storedTime, long newTime) {
    try {
      return compute(bytes, row, storedTime, newTime);
    } catch (BadValueException e) {
      throw new IllegalStateException(e);
    }
  }

  public byte[] bytes() {
    return out.array();
  }

  private void evaluate(byte[] bytes, int row, long storedTime) throws BadValueException {
    time.setLong(storedTime);
    fields.setTime(storedTime);
    for (Map.Entry<Integer, Field> input : inputs.entrySet()) {
      int cell = cells.cell(input.getKey(), bytes, row);
      input
          .getValue()
          .set(
              cell == PartitionCells.ABSENT
                  ? null
                  : KeyValues.at(cells.type(input.getKey()), bytes, cell));
    }
    for (Expression expression : expressions) {
      expression.evaluate();
    }
  }

  private void writeDimension(int index, byte[] bytes, int row) throws BadValueException {
    DimensionWriter writer = writers[index];
    int cell = writer == null ? cells.cell(index, bytes, row) : PartitionCells.ABSENT;
    if (writer != null) {
      writer.write(out);
    } else if (cell == PartitionCells.ABSENT) {
      Cells.writeNull(out);
    } else {
      out.write(bytes, cell, Cells.skip(bytes, cell) - cell);
    }
  }

  private void writeMetrics(byte[] bytes, int row) throws BadValueException {
    states[0] = Rows.firstMetric(bytes, row);
    for (int i = 1; i < states.length; i++) {
      states[i] = Cells.skip(bytes, states[i - 1]);
    }
    for (int i = 0; i < readers.length; i++) {
      Aggregator.Reader reader = readers[i];
      if (reader == null) {
        out.write(bytes, states[mergedFrom[i]], states[mergedFrom[i] + 1] - states[mergedFrom[i]]);
      } else {
        reader.write(out);
      }
    }
  }
}
