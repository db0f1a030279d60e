package io.ingot.hive;

import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;
import io.ingot.core.bytes.Murmur3;
import io.ingot.core.partition.PartitionCells;
import io.ingot.core.partition.ShardPlan;
import io.ingot.core.partition.ShardRouter;
import io.ingot.core.row.KeyValues;
import io.ingot.core.row.Rows;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Hive's bucket hash, straight from a row's bytes. Each key's hash is added to 31 times that of
 * those before it, and null is 0. Version 2 puts a value's big-endian bytes through Hive's variant
 * of MurmurHash3.
 */
final class BucketHash implements ShardRouter {
  private static final int SEED = 104_729;

  private final HiveLayout layout;
  private final PartitionCells cells;
  private final byte[] number = new byte[Long.BYTES];

  BucketHash(Schema schema, HiveLayout layout) {
    this.layout = layout;
    cells =
        new PartitionCells(
            schema, layout.bucketKeys().stream().map(HiveLayout.Column::source).toList());
  }

  @Override
  public int shardOf(ShardPlan plan, byte[] bytes, int row) {
    cells.seek(bytes, row);
    int hash = 0;
    for (int i = 0; i < cells.size(); i++) {
      HiveLayout.Column key = layout.bucketKeys().get(i);
      hash =
          31 * hash
              + (key.source().equals(Schema.TIME_COLUMN)
                  ? of(key, Math.max(plan.window().start(), Rows.time(bytes, row)))
                  : ofCell(key, cells.type(i), bytes, cells.cell(i, bytes, row)));
    }
    return (hash & Integer.MAX_VALUE) % plan.shards();
  }

  private int ofCell(HiveLayout.Column key, ColumnType type, byte[] bytes, int cell) {
    int header = Cells.header(bytes, cell);
    if (header == Cells.LIST) {
      throw BucketFiles.severalValues(key.name());
    }
    return header != Cells.NULL && key.type() == HiveType.STRING
        ? ofText(bytes, Cells.start(cell, header), Cells.length(header))
        : of(key, KeyValues.at(type, bytes, cell));
  }

  int of(HiveLayout.Column key, @Nullable Object value) {
    if (value == null) {
      return 0;
    }
    boolean old = layout.version() == 1;
    if (key.type().isWhole()) {
      long whole = key.type().wholeOf(value, key.name());
      return switch (key.type()) {
        case BIGINT -> old ? Long.hashCode(whole) : ofBigEndian(whole, Long.BYTES);
        case INT, DATE -> old ? (int) whole : ofBigEndian(whole, Integer.BYTES);
        case SMALLINT -> old ? (int) whole : ofBigEndian(whole, Short.BYTES);
        default -> (int) whole;
      };
    }
    // Hive turns the bits into a number, and hashes the bits of that.
    if (key.type() == HiveType.FLOAT) {
      int bits = Float.floatToIntBits((Float) value);
      return old ? bits : ofBigEndian(Float.floatToIntBits((float) bits), Integer.BYTES);
    }
    long bits = Double.doubleToLongBits(((Number) value).doubleValue());
    return old
        ? Long.hashCode(bits)
        : ofBigEndian(Double.doubleToLongBits((double) bits), Long.BYTES);
  }

  int ofText(byte[] utf8, int from, int length) {
    if (layout.version() == 2) {
      return murmur3(utf8, from, length);
    }
    int hash = 0;
    for (int at = from; at < from + length; at++) {
      hash = 31 * hash + utf8[at];
    }
    return hash;
  }

  private int ofBigEndian(long value, int length) {
    Bytes.putLong(number, 0, Long.reverseBytes(value));
    return murmur3(number, Long.BYTES - length, length);
  }

  /** Unlike the standard hash, Hive's extends the sign of each of the last bytes. */
  private static int murmur3(byte[] bytes, int from, int length) {
    int tail = 0;
    for (int i = 0; i < length % Integer.BYTES; i++) {
      tail ^= bytes[from + (length & -Integer.BYTES) + i] << (i * Byte.SIZE);
    }
    return Murmur3.hash(bytes, from, length, tail, SEED);
  }
}
