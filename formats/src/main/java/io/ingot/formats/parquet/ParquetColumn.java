package io.ingot.formats.parquet;

import static java.util.Objects.requireNonNull;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.RequiresPreviousReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * One column of a row group that has a single value, or none, in each row. Null flags, dictionary
 * ids and plain text are read here, as Parquet's own column reader is slower than parsing JSON.
 * Other encodings are left to Parquet.
 */
final class ParquetColumn {
  private final ColumnDescriptor column;
  private final PrimitiveTypeName type;
  private final PageReader pages;
  private final @Nullable String writer;
  private final ParquetValues values;
  private final @Nullable Dictionary dictionary;

  private int leftInPage;

  /** The next rows that are known to be dictionary ids and not null. */
  private int idsAhead;

  private @Nullable RunLengths presence;
  private @Nullable RunLengths ids;
  private @Nullable ValuesReader others;

  /** The page's bytes with slack, and for plain text the place of the next value. */
  private byte[] page = {};

  private int at;

  ParquetColumn(
      ColumnDescriptor column, PageReader pages, @Nullable String writer, ParquetValues values)
      throws IOException {
    this.column = column;
    this.pages = pages;
    this.writer = writer;
    this.values = values;
    type = column.getPrimitiveType().getPrimitiveTypeName();
    DictionaryPage stored = pages.readDictionaryPage();
    dictionary = stored == null ? null : stored.getEncoding().initDictionary(column, stored);
    if (dictionary != null && values.hasDictionarySupport()) {
      values.setDictionary(dictionary);
    }
  }

  void next() throws IOException {
    if (idsAhead > 0) {
      idsAhead--;
      values.addValueFromDictionary(requireNonNull(ids).next());
    } else {
      readAny();
    }
  }

  private void readAny() throws IOException {
    while (leftInPage <= 0) {
      openPage();
    }
    leftInPage--;
    if (presence != null && presence.next() == 0) {
      values.setNull();
    } else if (ids != null) {
      readEntry(requireNonNull(dictionary, "a column has lost its dictionary"), ids.next());
    } else if (others != null) {
      readOther(others);
    } else {
      int length = Bytes.getInt(page, at);
      at += Integer.BYTES;
      if (length < 0 || length > page.length - Bytes.SLACK - at) {
        throw RunLengths.damaged();
      }
      values.addText(page, at, length);
      at += length;
    }
  }

  private void readEntry(Dictionary entries, int id) {
    if (values.hasDictionarySupport()) {
      values.addValueFromDictionary(id);
      idsAhead = presence == null ? leftInPage : presence.skipRepeats(leftInPage);
      leftInPage -= idsAhead;
      return;
    }
    switch (type) {
      case INT32 -> values.addInt(entries.decodeToInt(id));
      case INT64 -> values.addLong(entries.decodeToLong(id));
      case FLOAT -> values.addFloat(entries.decodeToFloat(id));
      case DOUBLE -> values.addDouble(entries.decodeToDouble(id));
      default -> values.addBinary(entries.decodeToBinary(id));
    }
  }

  private void readOther(ValuesReader reader) {
    switch (type) {
      case BOOLEAN -> values.addBoolean(reader.readBoolean());
      case INT32 -> values.addInt(reader.readInteger());
      case INT64 -> values.addLong(reader.readLong());
      case FLOAT -> values.addFloat(reader.readFloat());
      case DOUBLE -> values.addDouble(reader.readDouble());
      default -> values.addBinary(reader.readBytes());
    }
  }

  private void openPage() throws IOException {
    DataPage next = pages.readPage();
    if (next == null) {
      throw new IOException(
          "the column " + column.getPath()[0] + " has fewer values than there are rows");
    }
    leftInPage = next.getValueCount();
    boolean optional = column.getMaxDefinitionLevel() > 0;
    at = 0;
    if (next instanceof DataPageV2 split) {
      byte[] flags = withSlack(split.getDefinitionLevels());
      presence = optional ? new RunLengths(flags, 0, flags.length - Bytes.SLACK, 1) : null;
      page = withSlack(split.getData());
      openValues(split.getDataEncoding());
      return;
    }
    DataPageV1 whole = (DataPageV1) next;
    page = withSlack(whole.getBytes());
    if (optional && whole.getDlEncoding() == Encoding.RLE) {
      at = Integer.BYTES + Bytes.getInt(page, 0);
      presence = new RunLengths(page, Integer.BYTES, at, 1);
    } else if (optional) {
      presence = oldFlags();
    }
    openValues(whole.getValueEncoding());
  }

  /** The first writers packed flags with no header, and with the highest bit first. */
  private RunLengths oldFlags() {
    ByteSink run = new ByteSink();
    run.writeVarLong((leftInPage + 7L) / Byte.SIZE * 2 + 1);
    for (; at < (leftInPage + 7L) / Byte.SIZE; at++) {
      run.writeByte(Integer.reverse(page[at]) >>> 24);
    }
    return new RunLengths(run.array(), 0, run.size(), 1);
  }

  private void openValues(Encoding encoding) throws IOException {
    int end = page.length - Bytes.SLACK;
    ValuesReader previous = others;
    ids =
        encoding.usesDictionary()
            ? new RunLengths(page, Math.min(end, at + 1), end, page[at])
            : null;
    others = null;
    if (ids == null
        && !(encoding == Encoding.PLAIN && type == PrimitiveTypeName.BINARY && values.isText())) {
      ValuesReader reader = encoding.getValuesReader(column, ValuesType.VALUES);
      reader.initFromPage(
          leftInPage, ByteBufferInputStream.wrap(ByteBuffer.wrap(page, at, end - at)));
      // Some old writers carried a prefix over from the page before.
      if (previous != null
          && reader instanceof RequiresPreviousReader chained
          && CorruptDeltaByteArrays.requiresSequentialReads(writer, encoding)) {
        chained.setPreviousReader(previous);
      }
      others = reader;
    }
  }

  private static byte[] withSlack(BytesInput input) throws IOException {
    byte[] bytes = new byte[Math.toIntExact(input.size() + Bytes.SLACK)];
    input.toInputStream().readNBytes(bytes, 0, bytes.length - Bytes.SLACK);
    return bytes;
  }
}
