package io.ingot.core.schema;

import java.io.Serializable;

/**
 * The numbers that a stored column can hold.
 *
 * @param min the lowest long
 * @param max the highest long
 * @param maxMagnitude how far from zero a finite float or double may be
 */
public record NumberRange(long min, long max, double maxMagnitude) implements Serializable {
  public static final NumberRange ANY = signed(Long.SIZE);
  public static final NumberRange BOOLEAN = new NumberRange(0, 1, 1);
  public static final NumberRange FLOAT =
      new NumberRange(Long.MIN_VALUE, Long.MAX_VALUE, Float.MAX_VALUE);

  /** Of a column of whole numbers in two's complement. */
  public static NumberRange signed(int bits) {
    return new NumberRange(-1L << (bits - 1), ~(-1L << (bits - 1)), Double.MAX_VALUE);
  }

  /** Whether it holds a long, or for another type the double that has these bits. */
  public boolean holds(ColumnType type, long bits) {
    double real = Double.longBitsToDouble(bits);
    return type == ColumnType.LONG
        ? bits >= min && bits <= max
        : Math.abs(real) <= maxMagnitude || !Double.isFinite(real);
  }
}
