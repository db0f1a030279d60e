package io.ingot.druid.format;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.column.DictionaryIds;
import io.ingot.core.column.KeyColumn;
import io.ingot.core.column.NumberValues;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.scratch.IntArray;
import io.ingot.core.scratch.LongArray;
import io.ingot.core.scratch.Scratch;
import java.io.IOException;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.apache.druid.segment.IndexSpec;
import org.apache.druid.segment.column.StringEncodingStrategy;
import org.apache.druid.segment.data.CompressionFactory;
import org.apache.druid.segment.data.CompressionStrategy;
import org.apache.druid.segment.data.RoaringBitmapSerdeFactory;

/**
 * The columns of the default {@code indexSpec}, written from primitive arrays. At Druid's LZ4 level
 * the bytes equal those of {@link AnySpecColumnWriter}. Headers are big-endian, and blocks hold
 * little-endian values.
 *
 * <pre>
 * blocks   byte 2, [byte width], int values, int values per block, byte 1 (LZ4), IndexedBytes
 * numbers  int size of the blocks, blocks, then if any row is null: int size, bitmap
 * strings  byte 2, int flags, dictionary, ids, then unless switched off: one bitmap for each id
 * ids      blocks with a width; or for lists: byte 3, blocks of row starts, blocks with a width
 * </pre>
 */
final class DefaultColumnWriter implements ColumnWriter {
  /** A third of the time of Druid's level 9, and as small once zipped. */
  static final int LZ4_LEVEL = 3;

  private static final int BLOCK_BYTES = 1 << 16;
  private static final int VERSION = 2;
  private static final int LISTS_VERSION = 3;
  private static final int FLAG_LISTS = 2;
  private static final int FLAG_NO_BITMAPS = 4;

  private final ColumnOutput output;
  private final Scratch scratch;
  private final LZ4Compressor lz4;
  private final RoaringBytes roaring = new RoaringBytes();
  private final byte[] block = new byte[BLOCK_BYTES + Bytes.SLACK];

  /** Puts a range of a column's values at the start of the block. */
  @FunctionalInterface
  private interface BlockFiller {
    void fill(int from, int to);
  }

  DefaultColumnWriter(ColumnOutput output, Scratch scratch, int lz4Level) {
    this.output = output;
    this.scratch = scratch;
    this.lz4 = LZ4Factory.fastestInstance().highCompressor(lz4Level);
  }

  static boolean serves(IndexSpec spec) {
    return spec.getBitmapSerdeFactory() instanceof RoaringBitmapSerdeFactory
        && spec.getDimensionCompression() == CompressionStrategy.LZ4
        && spec.getMetricCompression() == CompressionStrategy.LZ4
        && spec.getLongEncoding() == CompressionFactory.LongEncodingStrategy.LONGS
        && spec.getStringDictionaryEncoding().getType().equals(StringEncodingStrategy.UTF8);
  }

  @Override
  public void writeStrings(String name, KeyColumn column, DictionaryIds ids, boolean withDictionary)
      throws IOException {
    boolean indexed = column.dimension().bitmapIndex();
    try (IndexedBytes dictionary = new IndexedBytes(scratch, true);
        IndexedBytes starts = new IndexedBytes(scratch, false);
        IndexedBytes values = new IndexedBytes(scratch, false);
        IndexedBytes bitmaps = new IndexedBytes(scratch, false)) {
      ByteSink header = new ByteSink();
      header.writeByte(VERSION);
      header.writeBigEndianInt(
          (column.hasLists() ? FLAG_LISTS : 0) | (indexed ? 0 : FLAG_NO_BITMAPS));
      Pieces body =
          new Pieces()
              .add(header)
              .add(withDictionary ? dictionary(column, dictionary) : new Pieces());
      IntArray rowStarts = ids.starts();
      if (rowStarts != null) {
        body.add(ByteBuffer.wrap(new byte[] {LISTS_VERSION}));
        body.add(
            blocks(
                starts,
                ids.rows() + 1,
                Integer.BYTES,
                false,
                (from, to) -> fill(rowStarts, from, to, Integer.BYTES)));
      }
      int width = (39 - Integer.numberOfLeadingZeros(column.cardinality())) / 8;
      body.add(
          blocks(values, ids.count(), width, true, (from, to) -> fill(ids.ids(), from, to, width)));
      if (indexed) {
        body.add(bitmaps(ids, column.cardinality(), bitmaps));
      }
      output.addStrings(name, column.hasLists(), body);
    }
  }

  private static Pieces dictionary(KeyColumn column, IndexedBytes dictionary) {
    if (column.hasNull()) {
      dictionary.addNull();
    }
    for (int id = column.hasNull() ? 1 : 0; id < column.cardinality(); id++) {
      column.copyValue(id, dictionary.begin());
      dictionary.end();
    }
    return dictionary.finish();
  }

  private Pieces bitmaps(DictionaryIds ids, int cardinality, IndexedBytes bitmaps) {
    try (RowsByValue rows = new RowsByValue(scratch, ids, cardinality)) {
      for (int id = 0; id < cardinality; id++) {
        roaring.write(rows.rows(), rows.start(id), rows.end(id), bitmaps.begin());
        bitmaps.end();
      }
    }
    return bitmaps.finish();
  }

  @Override
  public void writeNumbers(String name, NumberValues numbers) throws IOException {
    boolean floats = numbers.type() == ColumnType.FLOAT;
    try (IndexedBytes compressed = new IndexedBytes(scratch, false)) {
      Pieces blocks =
          blocks(
              compressed,
              numbers.rows(),
              floats ? Float.BYTES : Long.BYTES,
              false,
              (from, to) -> fill(numbers.values(), from, to, floats));
      Pieces body = new Pieces().add(bigEndian(blocks.getSerializedSize())).add(blocks);
      if (numbers.nulls() > 0) {
        ByteSink nulls = new ByteSink();
        roaring.write(numbers.nullRows(), 0, numbers.nulls(), nulls);
        body.add(bigEndian(nulls.size())).add(nulls);
      }
      output.addNumbers(name, numbers.type(), body);
    }
  }

  private static ByteBuffer bigEndian(long size) {
    return ByteBuffer.allocate(Integer.BYTES).putInt(0, Math.toIntExact(size));
  }

  private void fill(IntArray values, int from, int to, int width) {
    for (int i = from, at = 0; i < to; i++, at += width) {
      Bytes.putInt(block, at, values.get(i));
    }
  }

  private void fill(LongArray values, int from, int to, boolean floats) {
    for (int i = from; i < to; i++) {
      if (floats) {
        Bytes.putInt(
            block,
            (i - from) * Float.BYTES,
            Float.floatToRawIntBits((float) Double.longBitsToDouble(values.get(i))));
      } else {
        Bytes.putLong(block, (i - from) * Long.BYTES, values.get(i));
      }
    }
  }

  private Pieces blocks(
      IndexedBytes into, int count, int width, boolean statesWidth, BlockFiller filler) {
    int perBlock = Integer.highestOneBit(BLOCK_BYTES / width);
    for (int from = 0; from < count; from += perBlock) {
      int values = Math.min(perBlock, count - from);
      filler.fill(from, from + values);
      ByteSink out = into.begin();
      int room = lz4.maxCompressedLength(values * width);
      out.resize(
          out.size() + lz4.compress(block, 0, values * width, out.reserve(room), out.size(), room));
      into.end();
    }
    ByteSink header = new ByteSink();
    header.writeByte(VERSION);
    if (statesWidth) {
      header.writeByte(width);
    }
    header.writeBigEndianInt(count);
    header.writeBigEndianInt(perBlock);
    header.writeByte(CompressionStrategy.LZ4.getId());
    return new Pieces().add(header).add(into.finish());
  }
}
