package io.ingot.core.aggregate;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.NumberRange;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** The arithmetic of a sum that may outgrow its column, on {@link NumberAccumulator}'s states. */
public final class Sum {
  /** Totals of doubles are worked out 2^64 times smaller, where none overflows. */
  private static final int SCALE = Long.SIZE;

  private final ColumnType type;

  Sum(ColumnType type) {
    this.type = type;
  }

  /** An aggregator's sum, or null if it is no sum or count. */
  public static @Nullable Sum of(Aggregator aggregator) {
    return aggregator instanceof ArithmeticAggregator arithmetic && arithmetic.isSum()
        ? new Sum(arithmetic.type())
        : null;
  }

  /** How far from zero a state is, given its first eight bytes and a length above 0. */
  public double magnitude(long word, int length) {
    return NumberAccumulator.hasCarry(length)
        ? Double.POSITIVE_INFINITY
        : Math.abs(
            type == ColumnType.LONG
                ? (double) NumberAccumulator.read(word, length)
                : Double.longBitsToDouble(word));
  }

  /** States whose magnitudes add up to no more than this fit a range, however they merge. */
  public double safeMagnitude(NumberRange range) {
    return (type == ColumnType.LONG
            ? Math.min(-(double) range.min(), (double) range.max())
            : maxMagnitude(range))
        / 2;
  }

  private double maxMagnitude(NumberRange range) {
    return Math.min(
        range.maxMagnitude(), type == ColumnType.FLOAT ? Float.MAX_VALUE : Double.MAX_VALUE);
  }

  /** The fewest shares that each fit a range. The state is not null. */
  public long sharesNeeded(byte[] state, int from, int length, NumberRange range) {
    if (type != ColumnType.LONG) {
      double total = Math.abs(scaledTotal(state, from, length));
      return Double.isFinite(total)
          ? Math.max(1, (long) Math.ceil(total / Math.scalb(maxMagnitude(range), -SCALE)))
          : 1;
    }
    if (!NumberAccumulator.hasCarry(length)
        && range.holds(type, NumberAccumulator.read(state, from, length))) {
      return 1;
    }
    BigInteger total = wholeTotal(state, from, length);
    BigInteger bound = BigInteger.valueOf(total.signum() < 0 ? range.min() : range.max()).abs();
    return bound.signum() == 0
        ? Long.MAX_VALUE
        : total
            .abs()
            .subtract(BigInteger.ONE)
            .divide(bound)
            .add(BigInteger.ONE)
            .min(BigInteger.valueOf(Long.MAX_VALUE))
            .longValue();
  }

  /** The long, or the bits of the double, of a sum that fits its type. */
  long finish(byte[] state, int from, int length) {
    if (!NumberAccumulator.hasCarry(length)) {
      return NumberAccumulator.read(state, from, length);
    }
    return type == ColumnType.LONG
        ? wholeTotal(state, from, length).longValueExact()
        : Double.doubleToLongBits(Math.scalb(scaledTotal(state, from, length), SCALE));
  }

  /** Shares are as even as can be. Those of a long add up exactly. */
  void writeShare(byte[] state, int from, int length, int share, int shares, ByteSink out) {
    if (type == ColumnType.LONG) {
      BigInteger[] division =
          wholeTotal(state, from, length).divideAndRemainder(BigInteger.valueOf(shares));
      int extra = share < Math.abs(division[1].intValue()) ? division[1].signum() : 0;
      NumberAccumulator.writeLong(out, division[0].longValueExact() + extra);
      return;
    }
    double total = Double.longBitsToDouble(finish(state, from, length));
    // Dividing rounds, so a sum that any column holds stays whole in the first share.
    NumberAccumulator.writeDouble(
        out,
        Math.abs(total) <= Float.MAX_VALUE
            ? share == 0 ? total : 0
            : Math.scalb(scaledTotal(state, from, length) / shares, SCALE));
  }

  private static BigInteger wholeTotal(byte[] state, int from, int length) {
    return BigInteger.valueOf(carry(state, from, length))
        .shiftLeft(Long.SIZE)
        .add(BigInteger.valueOf(NumberAccumulator.read(state, from, length)));
  }

  private static double scaledTotal(byte[] state, int from, int length) {
    return Math.scalb((double) carry(state, from, length), Double.MAX_EXPONENT + 1 - SCALE)
        + Math.scalb(Double.longBitsToDouble(Bytes.getLong(state, from)), -SCALE);
  }

  private static long carry(byte[] state, int from, int length) {
    return NumberAccumulator.hasCarry(length) ? Bytes.getLong(state, from + Long.BYTES) : 0;
  }
}
