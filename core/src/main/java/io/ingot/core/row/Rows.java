package io.ingot.core.row;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;
import io.ingot.core.bytes.KeyHash;

/**
 * The layout of a binary row. Integers are little-endian, and values are {@link Cells}.
 *
 * <pre>
 * int      length of the whole row
 * int      length of the key
 * int      hash of the key
 * key      the query bucket's start; each listed dimension; then, for each discovered dimension
 *          that is not null, its name and its value, ordered by name
 * varint   how many input rows this row stands for
 * metrics  each aggregator's state
 * </pre>
 */
public final class Rows {
  private static final int KEY_LENGTH = 4;
  private static final int HASH = 8;
  private static final int KEY = 12;
  private static final int TIME_CELL = 1 + Long.BYTES;

  private Rows() {}

  public static int length(byte[] bytes, int row) {
    return Bytes.getInt(bytes, row);
  }

  public static int hash(byte[] bytes, int row) {
    return Bytes.getInt(bytes, row + HASH);
  }

  public static int keyStart(int row) {
    return row + KEY;
  }

  public static int keyEnd(byte[] bytes, int row) {
    return row + KEY + Bytes.getInt(bytes, row + KEY_LENGTH);
  }

  public static long time(byte[] bytes, int row) {
    return Cells.keyNumber(Bytes.getLong(bytes, row + KEY + 1));
  }

  /**
   * Changes a row's time. The key's hash stays, so only a row that has its shard may be changed.
   */
  public static void setTime(byte[] bytes, int row, long time) {
    Bytes.putLong(bytes, row + KEY + 1, Cells.keyBytes(time));
  }

  public static int firstDimension(int row) {
    return row + KEY + TIME_CELL;
  }

  public static long events(byte[] bytes, int row) {
    return Cells.varLong(bytes, keyEnd(bytes, row));
  }

  public static int firstMetric(byte[] bytes, int row) {
    int at = keyEnd(bytes, row);
    while (bytes[at] < 0) {
      at++;
    }
    return at + 1;
  }

  /** Starts a row at the beginning of a sink. Dimensions come next. */
  public static void begin(ByteSink out, long time) {
    out.resize(KEY);
    Cells.writeKeyNumber(out, time);
  }

  /** Ends the key and returns its whole hash. The count of input rows comes next. */
  public static long endKey(ByteSink out) {
    long hash = KeyHash.of(out.array(), KEY, out.size() - KEY);
    Bytes.putInt(out.array(), KEY_LENGTH, out.size() - KEY);
    Bytes.putInt(out.array(), HASH, (int) hash);
    return hash;
  }

  public static void end(ByteSink out) {
    Bytes.putInt(out.array(), 0, out.size());
  }
}
