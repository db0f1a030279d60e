package io.ingot.core.bytes;

/**
 * The encoding of one value in a row. A cell starts with a varint header:
 *
 * <pre>
 * 0        null
 * 1        a list: one more cell follows, whose bytes are the elements' cells
 * n + 2    n bytes follow
 * </pre>
 *
 * In a key, text is UTF-8 and a number is eight big-endian bytes that sort as the numbers do. In a
 * metric, the bytes are the aggregator's own.
 */
public final class Cells {
  public static final int NULL = 0;
  public static final int LIST = 1;

  private static final int BIAS = 2;

  private Cells() {}

  public static int header(byte[] bytes, int at) {
    int first = bytes[at];
    return first >= 0 ? first : (int) varLong(bytes, at);
  }

  /** Where the bytes of the cell at a place start. */
  public static int start(int at, int header) {
    return at + (header < 0x80 ? 1 : varLongSize(header));
  }

  /** How many bytes follow a header that is neither null nor a list. */
  public static int length(int header) {
    return header - BIAS;
  }

  /** The place after the cell at a place. */
  public static int skip(byte[] bytes, int at) {
    int cell = bytes[at] == LIST ? at + 1 : at;
    int header = header(bytes, cell);
    return header == NULL ? cell + 1 : start(cell, header) + length(header);
  }

  public static long varLong(byte[] bytes, int at) {
    long value = 0;
    for (int i = 0; ; i++) {
      value |= (bytes[at + i] & 0x7FL) << (7 * i);
      if (bytes[at + i] >= 0) {
        return value;
      }
    }
  }

  private static int varLongSize(long value) {
    return (70 - Long.numberOfLeadingZeros(value | 1)) / 7;
  }

  public static void writeNull(ByteSink out) {
    out.writeByte(NULL);
  }

  /** Starts a cell whose bytes the caller writes next. */
  public static void writeHeader(ByteSink out, int length) {
    if (length < 0x80 - BIAS) {
      out.writeByte(length + BIAS);
    } else {
      out.writeVarLong(length + BIAS);
    }
  }

  public static void write(ByteSink out, byte[] bytes, int from, int length) {
    writeHeader(out, length);
    out.write(bytes, from, length);
  }

  public static void write(ByteSink out, byte[] bytes) {
    write(out, bytes, 0, bytes.length);
  }

  /** Writes a number of a key, given as a long or as {@link #sortable}'s form of a double. */
  public static void writeKeyNumber(ByteSink out, long number) {
    writeHeader(out, Long.BYTES);
    out.writeLong(keyBytes(number));
  }

  /** The little-endian word whose bytes sort as the numbers do. */
  public static long keyBytes(long number) {
    return Long.reverseBytes(number ^ Long.MIN_VALUE);
  }

  /** Undoes {@link #keyBytes}. */
  public static long keyNumber(long word) {
    return Long.reverseBytes(word) ^ Long.MIN_VALUE;
  }

  /** Turns a double's bits into a long that sorts as the double does, and back again. */
  public static long sortable(long bits) {
    return bits ^ (bits >> 63 & Long.MAX_VALUE);
  }
}
