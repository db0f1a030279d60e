package io.ingot.core.bytes;

/**
 * The hash behind slots, hash tables and cardinality sketches. It never reaches a segment, and a
 * wrong or changed value could only cost speed: the segment builder merges equal keys by itself.
 */
public final class KeyHash {
  private static final long A = 0x9E3779B97F4A7C15L;
  private static final long B = 0xC2B2AE3D27D4EB4FL;

  private KeyHash() {}

  /** Hashes a range of an array that has slack. */
  public static long of(byte[] bytes, int from, int length) {
    long left = A + length;
    long right = B;
    int at = from;
    int end = from + length;
    for (; at + 16 <= end; at += 16) {
      left = step(left, Bytes.getLong(bytes, at));
      right = step(right, Bytes.getLong(bytes, at + 8));
    }
    if (at + 8 <= end) {
      left = step(left, Bytes.getLong(bytes, at));
      at += 8;
    }
    right = step(right, Bytes.getPartialLong(bytes, at, end - at));
    return mix(mix(left) + right);
  }

  /** Spreads every bit of a value over the whole result. */
  public static long mix(long value) {
    long mixed = (value ^ value >>> 32) * B;
    mixed = (mixed ^ mixed >>> 29) * A;
    return mixed ^ mixed >>> 32;
  }

  private static long step(long state, long word) {
    long mixed = (state ^ word) * A;
    return mixed ^ mixed >>> 31;
  }
}
