package io.ingot.core.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.aggregate.Aggregator;
import io.ingot.core.aggregate.Aggregators;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Cells;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.DistinctValues;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Schema;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns the current row's fields into one binary row. */
public final class RowEncoder {
  /** The most dimensions that discovery may find. Past it, the input has data for field names. */
  public static final int MOST_DISCOVERED = 5_000;

  private final Schema schema;
  private final FieldRow row;
  private final DimensionWriter[] dimensions;
  private final Aggregator.Reader[] metrics;
  private final Map<String, Discovered> discovered = new TreeMap<>();
  private final ByteSink out = new ByteSink(1024);
  private @Nullable BadValueException firstError;
  private long keyHash;

  private record Discovered(byte[] name, Field input, DimensionWriter writer) {}

  /** With {@code combines}, each metric reads the stored column of its own name. */
  public RowEncoder(Schema schema, FieldRow row, boolean combines, Consumer<String> warnings) {
    this.schema = schema;
    this.row = row;
    dimensions =
        schema.dimensions().stream()
            .map(dimension -> new DimensionWriter(dimension, row.field(dimension.name())))
            .toArray(DimensionWriter[]::new);
    metrics =
        schema.metrics().stream()
            .map(
                metric ->
                    combines
                        ? Aggregators.of(metric.factory())
                            .storedReader(row.field(metric.name()), row)
                        : Aggregators.reader(metric.factory(), row, warnings))
            .toArray(Aggregator.Reader[]::new);
  }

  /** Makes an input field a dimension from now on, if the schema discovers it. */
  public void discover(String name, Field input) {
    if (!schema.discovers(name) || discovered.containsKey(name)) {
      return;
    }
    if (!Schema.isColumnName(name)) {
      throw new IngotException(
          "the input field "
              + Messages.quote(name)
              + " cannot become a dimension, as "
              + Schema.NAME_RULE
              + "; add it to dimensionExclusions, or list the dimensions in the spec");
    }
    if (discovered.size() == MOST_DISCOVERED) {
      throw new IngotException(
          "the input has more than "
              + Messages.number(MOST_DISCOVERED)
              + " field names to discover as dimensions, such as "
              + Messages.quote(name)
              + "; list the dimensions in the spec");
    }
    DimensionWriter writer =
        new DimensionWriter(Dimension.of(name, schema.discoveredType()), row.field(name));
    discovered.put(name, new Discovered(name.getBytes(UTF_8), input, writer));
  }

  /**
   * Encodes the row at the start of {@link #bytes}. A value that cannot be converted becomes null.
   *
   * @return the first such value's error, or null if the row is clean
   */
  public @Nullable BadValueException encode(long queryBucket) {
    firstError = null;
    Rows.begin(out, queryBucket);
    for (DimensionWriter dimension : dimensions) {
      writeDimension(dimension);
    }
    if (schema.discover()) {
      discovered.values().forEach(this::writeDiscovered);
    }
    keyHash = Rows.endKey(out);
    out.writeByte(1);
    DistinctValues distinct = row.distinctValues();
    distinct.clear();
    for (int i = 0; i < metrics.length; i++) {
      int mark = distinct.begin(i);
      try {
        metrics[i].write(out);
      } catch (BadValueException e) {
        distinct.undo(mark);
        writeNullFor(e);
      }
    }
    Rows.end(out);
    return firstError;
  }

  public byte[] bytes() {
    return out.array();
  }

  public long keyHash() {
    return keyHash;
  }

  private void writeDimension(DimensionWriter dimension) {
    try {
      dimension.write(out);
    } catch (BadValueException e) {
      writeNullFor(e);
    }
  }

  private void writeDiscovered(Discovered dimension) {
    if (dimension.input.isNull()
        || (schema.discoveredType() == ColumnType.STRING && isNested(dimension.input))) {
      return;
    }
    int before = out.size();
    Cells.write(out, dimension.name);
    int value = out.size();
    writeDimension(dimension.writer);
    if (out.array()[value] == Cells.NULL) {
      out.resize(before);
    }
  }

  /**
   * Like Druid, discovery of strings passes over objects and lists that hold more than plain
   * values.
   */
  private static boolean isNested(Field field) {
    if (field.kind() != Field.Kind.OTHER) {
      return false;
    }
    List<?> list = field.list();
    return list == null
        ? field.toObject() instanceof Map
        : list.stream().anyMatch(element -> element instanceof Map || element instanceof List);
  }

  private void writeNullFor(BadValueException error) {
    Cells.writeNull(out);
    if (firstError == null) {
      firstError = error;
    }
  }
}
