package io.ingot.core.row;

import io.ingot.core.aggregate.DistinctAggregator;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;
import io.ingot.core.schema.Schema;
import java.util.zip.CRC32C;

/**
 * The rows that ask a dictionary for an id. A request has a row's key, stands for no input row, and
 * in place of the metrics has one metric's number and a value. Its answer is an ordinary row, which
 * holds that id and nulls.
 */
public final class IdRequests {
  /** Each dictionary is cut into this many parts. It is stored: ids depend on it. */
  public static final int PARTITIONS = 64;

  private final int metrics;
  private final ByteSink out = new ByteSink();
  private final CRC32C crc = new CRC32C();

  public IdRequests(Schema schema) {
    metrics = schema.metrics().size();
  }

  /** Stored dictionaries depend on it, so it never changes. */
  public int partitionOf(byte[] value, int from, int length) {
    crc.reset();
    crc.update(value, from, length);
    return ((int) crc.getValue() * 0x9E3779B1) >>> Integer.numberOfLeadingZeros(PARTITIONS - 1);
  }

  /** Returns an array that starts with the request, until the next call. */
  public byte[] request(byte[] row, int metric, byte[] value, int from, int length) {
    beginLike(row, 0);
    out.writeShort(metric);
    out.write(value, from, length);
    Rows.end(out);
    return out.array();
  }

  /** Where a request's value starts. It ends with the request. */
  public static int value(byte[] bytes, int request) {
    return Rows.keyEnd(bytes, request) + 1 + Short.BYTES;
  }

  /** Returns an array that starts with the answer, until the next call. */
  public byte[] answer(byte[] bytes, int request, int id) {
    int metric = Bytes.getInt(bytes, value(bytes, request) - Short.BYTES) & 0xFFFF;
    beginLike(bytes, request);
    for (int i = 0; i < metrics; i++) {
      if (i == metric) {
        DistinctAggregator.writeId(id, out);
      } else {
        Cells.writeNull(out);
      }
    }
    Rows.end(out);
    return out.array();
  }

  private void beginLike(byte[] bytes, int row) {
    out.clear();
    out.write(bytes, row, Rows.keyEnd(bytes, row) - row);
    out.writeByte(0);
  }
}
