package io.ingot.core.aggregate;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.field.Numbers;
import io.ingot.core.schema.ColumnType;
import java.util.Arrays;

/**
 * Sums, minimums and maximums. A double's state is its eight bytes, and a long's as few bytes as
 * hold it. A sum that has left its type's range adds a long, the carry, which counts 2^64 for a
 * long and 2^1024 for a double. It may yet come back, so only the final value can tell an overflow
 * whatever the order of the rows.
 */
final class NumberAccumulator implements Accumulator {
  enum Fold {
    SUM,
    MIN,
    MAX
  }

  private static final int WITH_CARRY = 2 * Long.BYTES;

  private final boolean whole;
  private final Fold fold;

  /** Per group: the value, then twice the carry plus one if there is a value. */
  private long[] slots = new long[64];

  NumberAccumulator(boolean whole, Fold fold) {
    this.whole = whole;
    this.fold = fold;
  }

  /** Writes a field as the state of a metric of a numeric type. */
  static void write(Field field, ColumnType type, ByteSink out) throws BadValueException {
    if (field.isNull()) {
      Cells.writeNull(out);
    } else if (type == ColumnType.LONG) {
      writeLong(out, Numbers.metricLong(field));
    } else {
      double value = Numbers.metricDouble(field);
      writeDouble(out, type == ColumnType.FLOAT ? Numbers.narrow(field, value) : value);
    }
  }

  static void writeLong(ByteSink out, long value) {
    int length = (72 - Long.numberOfLeadingZeros(value ^ value >> 63)) >>> 3;
    Cells.writeHeader(out, length);
    out.writeLowBytes(value, length);
  }

  static void writeDouble(ByteSink out, double value) {
    Cells.writeHeader(out, Long.BYTES);
    out.writeLong(Double.doubleToRawLongBits(value));
  }

  /** The low 64 bits of a long's state, or the bits of a double's. */
  static long read(byte[] state, int from, int length) {
    return read(Bytes.getLong(state, from), length);
  }

  /** Likewise, from the eight bytes that the state starts with. */
  static long read(long word, int length) {
    int unused = -length << 3; // shifts count modulo 64, so this is 0 for 8 and 16 bytes
    return word << unused >> unused;
  }

  static boolean hasCarry(int length) {
    return length == WITH_CARRY;
  }

  @Override
  public int open(int group) {
    if (group * 2 == slots.length) {
      slots = Arrays.copyOf(slots, group * 4);
    }
    slots[group * 2 + 1] = 0;
    return 2 * Long.BYTES;
  }

  @Override
  public long add(int group, byte[] state, int from, int length) {
    int at = group * 2;
    long value = read(state, from, length);
    long flags = slots[at + 1];
    if (flags == 0) {
      slots[at] = value;
      flags = 1;
    } else if (!whole) {
      flags += 2L * foldDouble(at, Double.longBitsToDouble(value));
    } else if (fold == Fold.SUM) {
      long sum = slots[at] + value;
      if (((slots[at] ^ sum) & (value ^ sum)) < 0) {
        flags += value < 0 ? -2 : 2;
      }
      slots[at] = sum;
    } else {
      slots[at] = fold == Fold.MIN ? Math.min(slots[at], value) : Math.max(slots[at], value);
    }
    slots[at + 1] = hasCarry(length) ? flags + 2 * Bytes.getLong(state, from + Long.BYTES) : flags;
    return 0;
  }

  /** Returns what it carries. */
  private int foldDouble(int at, double right) {
    double left = Double.longBitsToDouble(slots[at]);
    double result =
        fold == Fold.SUM
            ? left + right
            : fold == Fold.MIN ? Math.min(left, right) : Math.max(left, right);
    int carry = 0;
    if (Double.isInfinite(result) && fold == Fold.SUM) {
      carry = result < 0 ? -1 : 1;
      result = (left - carry * 0x1p1023) + (right - carry * 0x1p1023);
    }
    slots[at] = Double.doubleToRawLongBits(result);
    return carry;
  }

  @Override
  public void take(int group, ByteSink out) {
    long value = slots[group * 2];
    long flags = slots[group * 2 + 1];
    if (flags == 0) {
      Cells.writeNull(out);
    } else if (flags == 1 && whole) {
      writeLong(out, value);
    } else if (flags == 1) {
      writeDouble(out, Double.longBitsToDouble(value));
    } else {
      Cells.writeHeader(out, WITH_CARRY);
      out.writeLong(value);
      out.writeLong(flags >> 1);
    }
  }
}
