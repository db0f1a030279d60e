package io.ingot.core.aggregate;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Cells;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.schema.ColumnType;
import org.jspecify.annotations.Nullable;

/**
 * One kind of metric. Each input row becomes a <em>state</em>, a cell of bytes; states merge in any
 * order and grouping to the same result; and the last one becomes the stored value. That is a
 * number, a sketch or a timed value.
 */
public interface Aggregator {

  ColumnType type();

  /** Reads the metric's input from the current row. */
  Reader reader(FieldRow row);

  /** Reads what a segment has stored for this metric, so that it merges on. */
  Reader storedReader(Field field, FieldRow row);

  Accumulator accumulator();

  /** Writes the state of a row that the metric's filter leaves out. */
  default void writeNothing(ByteSink out) {
    Cells.writeNull(out);
  }

  /**
   * Writes, as a cell, one of the shares that a state is cut into when its row is stored as
   * several. Merged, the shares give the state again. The state is not null.
   */
  default void writeShare(byte[] state, int from, int length, int share, int shares, ByteSink out) {
    if (share == 0) {
      Cells.write(out, state, from, length);
    } else {
      Cells.writeNull(out);
    }
  }

  /** Makes states from input rows. */
  @FunctionalInterface
  interface Reader {
    /** Writes the current row's state as one cell, or nothing if it throws. */
    void write(ByteSink out) throws BadValueException;
  }

  /** Stores a long, float or double. A null state stores null. */
  interface OfNumber extends Aggregator {
    /** The long, or the bits of the double. */
    long finish(byte[] state, int from, int length);
  }

  /** Stores a value in one of Druid's complex columns. */
  interface OfComplex extends Aggregator {
    @Override
    default ColumnType type() {
      return ColumnType.COMPLEX;
    }

    /** Druid's name for the column type. */
    String typeName();
  }

  /** Stores a sketch in its library's own format. */
  interface OfSketch extends OfComplex {

    /** Writes the sketch. A length of 0 stands for a null state. */
    void finish(byte[] state, int from, int length, ByteSink out);
  }

  /** Stores a value with its time. */
  interface OfTimedValue extends OfComplex {

    /** Druid's pair. A length of 0 stands for a null state. */
    @Nullable Object finish(byte[] state, int from, int length);
  }
}
