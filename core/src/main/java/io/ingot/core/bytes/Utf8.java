package io.ingot.core.bytes;

/** Checks UTF-8 in place, since rows stay bytes from the file to the segment. */
public final class Utf8 {
  private Utf8() {}

  /** Whether a range of an array with slack is well-formed. */
  public static boolean isValid(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to) {
      long high = Bytes.getLong(bytes, at) & Bytes.HIGH_BITS;
      if (high == 0) {
        at += Long.BYTES;
        continue;
      }
      at += Bytes.first(high);
      if (at < to) {
        int length = sequenceLength(bytes, at);
        at += length;
        if (length == 0 || at > to) {
          return false;
        }
      }
    }
    return true;
  }

  /** The length of the character that starts with a byte above 0x7F, or 0 if it is malformed. */
  public static int sequenceLength(byte[] bytes, int at) {
    int word = Bytes.getInt(bytes, at);
    if ((word & 0xC0E0) == 0x80C0) {
      return (word & 0x1E) == 0 ? 0 : 2;
    }
    if ((word & 0xC0C0F0) == 0x8080E0) {
      int top = word & 0x200F;
      return top == 0 || top == 0x200D ? 0 : 3; // too long a form, or a surrogate
    }
    if ((word & 0xC0C0C0F8) == 0x808080F0) {
      int plane = (word & 0x07) << 2 | (word >>> 12) & 0x03;
      return plane == 0 || plane > 16 ? 0 : 4;
    }
    return 0;
  }
}
