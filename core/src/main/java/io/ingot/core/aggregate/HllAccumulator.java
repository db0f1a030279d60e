package io.ingot.core.aggregate;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;
import java.util.Arrays;

/**
 * Merges HLL states. A state is either coupons of four bytes, perhaps with repeats, or one byte for
 * each register and one more, which makes its length odd.
 */
final class HllAccumulator implements Accumulator {
  private static final int DENSE = -1;
  private static final int[] NONE = {};

  private final int registers;
  private final int maxDistinct;
  private final int maxCoupons;

  /** Per group: its coupons, or its registers four to an int. */
  private int[][] values = new int[64][];

  private int[] counts = new int[64];

  HllAccumulator(int lgK) {
    registers = 1 << lgK;
    maxDistinct = maxDistinctCoupons(lgK);
    maxCoupons = Math.max(registers / 4, 2 * maxDistinct + 2);
  }

  /** Past this many, DataSketches too gives up coupons for registers. */
  static int maxDistinctCoupons(int lgK) {
    return lgK < 8 ? 7 : 3 << (lgK - 5);
  }

  static boolean isDense(int length) {
    return (length & 1) == 1;
  }

  /** Sorts coupons, moves one of each to the front, and returns their number. */
  static int distinct(int[] coupons, int count) {
    Arrays.sort(coupons, 0, count);
    int kept = Math.min(count, 1);
    for (int i = 1; i < count; i++) {
      if (coupons[i] != coupons[kept - 1]) {
        coupons[kept++] = coupons[i];
      }
    }
    return kept;
  }

  @Override
  public int open(int group) {
    if (group == counts.length) {
      values = Arrays.copyOf(values, group * 2);
      counts = Arrays.copyOf(counts, group * 2);
    }
    values[group] = NONE;
    counts[group] = 0;
    return 24;
  }

  @Override
  public long add(int group, byte[] state, int from, int length) {
    int before = values[group].length;
    if (isDense(length)) {
      int[] dense = densify(group);
      for (int register = 0; register < registers; register++) {
        raise(dense, register, state[from + register]);
      }
    } else {
      for (int at = from; at < from + length; at += Integer.BYTES) {
        addCoupon(group, Bytes.getInt(state, at));
      }
    }
    return (long) (values[group].length - before) * Integer.BYTES;
  }

  private void addCoupon(int group, int coupon) {
    if (counts[group] == values[group].length) {
      makeRoom(group);
    }
    if (counts[group] == DENSE) {
      raise(values[group], coupon & (registers - 1), coupon >>> HllCoupons.ADDRESS_BITS);
    } else {
      values[group][counts[group]++] = coupon;
    }
  }

  private void makeRoom(int group) {
    int count = counts[group];
    if (count < maxCoupons) {
      values[group] = Arrays.copyOf(values[group], Math.min(maxCoupons, Math.max(4, count * 4)));
      return;
    }
    counts[group] = distinct(values[group], count);
    if (counts[group] > maxDistinct) {
      densify(group);
    }
  }

  private int[] densify(int group) {
    int count = counts[group];
    if (count != DENSE) {
      int[] coupons = values[group];
      values[group] = new int[registers / Integer.BYTES];
      counts[group] = DENSE;
      for (int i = 0; i < count; i++) {
        addCoupon(group, coupons[i]);
      }
    }
    return values[group];
  }

  private static void raise(int[] dense, int register, int rank) {
    int shift = (register & 3) << 3;
    dense[register >>> 2] += Math.max(0, rank - (dense[register >>> 2] >>> shift & 0xFF)) << shift;
  }

  @Override
  public void take(int group, ByteSink out) {
    int[] ints = values[group];
    values[group] = NONE;
    boolean dense = counts[group] == DENSE;
    int count = dense ? ints.length : counts[group];
    if (count == 0) {
      Cells.writeNull(out);
      return;
    }
    Cells.writeHeader(out, count * Integer.BYTES + (dense ? 1 : 0));
    for (int i = 0; i < count; i++) {
      out.writeInt(ints[i]);
    }
    if (dense) {
      out.writeByte(0);
    }
  }
}
