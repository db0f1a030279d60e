package io.ingot.core.bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Little-endian loads and stores on byte arrays, and tests on eight bytes at once. */
public final class Bytes {
  /** Arrays that hold rows or input end in this many spare bytes, so that wide loads are safe. */
  public static final int SLACK = 32;

  public static final long LOW_BITS = 0x0101010101010101L;
  public static final long HIGH_BITS = 0x8080808080808080L;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private Bytes() {}

  public static long getLong(byte[] bytes, int at) {
    return (long) LONGS.get(bytes, at);
  }

  public static void putLong(byte[] bytes, int at, long value) {
    LONGS.set(bytes, at, value);
  }

  public static int getInt(byte[] bytes, int at) {
    return (int) INTS.get(bytes, at);
  }

  public static void putInt(byte[] bytes, int at, int value) {
    INTS.set(bytes, at, value);
  }

  /** The 0 to 7 bytes at a place, with zeros above them. Needs slack. */
  public static long getPartialLong(byte[] bytes, int at, int length) {
    return getLong(bytes, at) & ~(-1L << (length << 3));
  }

  /** Sets the high bit of the first byte of {@code word} that is {@code c}, and of none before. */
  public static long matches(long word, int c) {
    return below(word ^ (LOW_BITS * c), 1);
  }

  /** Sets the high bit of the first byte that is below {@code limit}, and of none before. */
  public static long below(long word, int limit) {
    return (word - LOW_BITS * limit) & ~word & HIGH_BITS;
  }

  /** The place of the first byte that a test has marked. */
  public static int first(long marks) {
    return Long.numberOfTrailingZeros(marks) >>> 3;
  }

  /** The place of {@code c} in a range, or {@code to} if it is not there. Needs slack. */
  public static int indexOf(byte[] bytes, int from, int to, int c) {
    for (int at = from; at < to; at += Long.BYTES) {
      long marks = matches(getLong(bytes, at), c & 0xFF);
      if (marks != 0) {
        return Math.min(at + first(marks), to);
      }
    }
    return to;
  }

  /** Whether {@code prefix} stands at a place and ends at or before {@code to}. */
  public static boolean startsWith(byte[] bytes, int at, int to, byte[] prefix) {
    return at + prefix.length <= to
        && Arrays.equals(bytes, at, at + prefix.length, prefix, 0, prefix.length);
  }

  /** The place of {@code part} in a range, or {@code to} if it is not there. Needs slack. */
  public static int indexOf(byte[] bytes, int from, int to, byte[] part) {
    int at = indexOf(bytes, from, to, part[0]);
    while (part.length > 1 && at < to && !startsWith(bytes, at, to, part)) {
      at = indexOf(bytes, at + 1, to, part[0]);
    }
    return at;
  }

  /** A copy that ends in slack. */
  public static byte[] withSlack(byte[] bytes) {
    return Arrays.copyOf(bytes, bytes.length + SLACK);
  }
}
