package io.ingot.input.chunk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.input.file.FileSplit;
import io.ingot.input.file.InputFile;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads splits as chunks of whole records, one split after another. Where no record can be found
 * from the middle of a file, its first split reads all of it and the others read nothing.
 */
public final class ChunkReader implements Closeable {
  /** Small enough to stay in the processor's cache until it is parsed. */
  public static final int CHUNK_BYTES = 256 << 10;

  private static final int SHOWN_OF_OVERSIZED = 200;
  private static final byte[] NO_ROW = {};

  private final FileLayout layout;
  private final TextOpener opener;
  private final RecordBuffer buffer;
  private @Nullable FileSplit split;
  private byte[] firstRow = NO_ROW;
  private long firstRecord;

  /** The records that start before this place belong to the split. */
  private long stop;

  /** The length of the chunk that is lent out, or {@link RecordBuffer#OVERSIZED}. */
  private int lent;

  public ChunkReader(FileLayout layout, TextOpener opener, int chunkBytes) {
    this.layout = layout;
    this.opener = opener;
    buffer = new RecordBuffer(opener, layout.framing(), chunkBytes);
  }

  public void open(FileSplit next) {
    boolean sameFile = split != null && split.file().equals(next.file());
    long knownBoundary =
        sameFile && lent == 0 && buffer.offset() <= next.start() ? buffer.offset() : 0;
    split = next;
    lent = 0;
    try {
      boolean readsHead = !sameFile && hasHead();
      if (readsHead) {
        readHead(next.file());
      }
      boolean whole = opener.transcodes() || isJsonDocument();
      stop = !whole ? next.end() : next.start() == 0 ? FileSplit.WHOLE_FILE : 0;
      if (stop == 0) {
        return;
      } else if (next.start() <= firstRecord) {
        if (!readsHead) {
          buffer.open(next.file(), firstRecord);
        }
      } else if (next.aligned()) {
        buffer.open(next.file(), next.start());
      } else if (buffer.framing() == Framing.LINES) {
        buffer.open(next.file(), next.start() - 1);
        buffer.skipLine();
      } else {
        // Only the text before a line break can tell whether it is inside quotes.
        buffer.open(next.file(), Math.max(firstRecord, knownBoundary));
        buffer.skipTo(next.start());
      }
    } catch (IOException e) {
      throw unreadable(next, e);
    }
  }

  /** The file's first row if the layout asks for it, or no bytes. */
  public byte[] firstRow() {
    return firstRow;
  }

  /** Whether the file's rows stand in an array or take several lines. */
  public boolean isJsonDocument() {
    return buffer.framing() == Framing.JSON;
  }

  private boolean hasHead() {
    return layout.framing() == Framing.JSON
        || layout.skipRows() > 0
        || layout.firstRow() != FileLayout.FirstRow.PLAIN;
  }

  /** Learns what each split must know of its file, and stops at the first record. */
  private void readHead(InputFile file) throws IOException {
    buffer.open(file, 0);
    if (layout.framing() == Framing.JSON) {
      buffer.findJsonShape();
      return;
    }
    for (int row = 0; row < layout.skipRows() && skipHeaderRow(); ) {
      row++;
    }
    firstRow = layout.firstRow() == FileLayout.FirstRow.PLAIN ? NO_ROW : findFirstRow();
    if (layout.hasHeader()) {
      skipHeaderRow();
    }
    firstRecord = buffer.offset();
  }

  /** Moves past blank lines, and copies the next record if it is not too long. */
  private byte[] findFirstRow() throws IOException {
    for (int length; (length = buffer.fill(buffer.offset() + 1)) > 0; buffer.consume(length)) {
      int start = Framing.skipByteOrderMark(buffer.bytes(), 0);
      String text = new String(buffer.bytes(), start, length - start, UTF_8);
      // Tabs alone may be a row of nulls, but they are no header.
      if (!text.isBlank() || (!layout.hasHeader() && text.contains("\t"))) {
        return Arrays.copyOfRange(buffer.bytes(), start, length);
      }
    }
    return NO_ROW;
  }

  /** Returns false at the end of the file. */
  private boolean skipHeaderRow() throws IOException {
    int length = buffer.fill(buffer.offset() + 1);
    if (length == RecordBuffer.OVERSIZED) {
      throw new IOException(
          "its header is longer than " + (Framing.MAX_RECORD_BYTES >> 20) + " MB");
    }
    // Else the whole file would pass for its header, and its rows would never be counted.
    if (length > 0
        && Framing.hasBareCarriageReturn(
            buffer.bytes(), 0, Framing.textEnd(buffer.bytes(), 0, length))) {
      throw new IOException(Framing.BARE_CARRIAGE_RETURNS);
    }
    buffer.consume(length);
    return length > 0;
  }

  /** The split's next chunk, which replaces the one before, or null at its end. */
  public @Nullable Chunk next() {
    FileSplit current = requireNonNull(split);
    try {
      buffer.skip(lent);
      lent = buffer.fill(stop);
      if (lent == 0) {
        if (stop != FileSplit.WHOLE_FILE && buffer.offset() < stop) {
          throw new IOException("it has become shorter since the job started");
        }
        return null;
      }
      boolean oversized = lent == RecordBuffer.OVERSIZED;
      return new Chunk(
          current.file(),
          buffer.offset(),
          buffer.bytes(),
          oversized ? SHOWN_OF_OVERSIZED : lent,
          oversized,
          buffer.hasAddedLineFeed(lent),
          buffer.takeStoredBytes());
    } catch (IOException e) {
      throw unreadable(current, e);
    }
  }

  private static IngotException unreadable(FileSplit split, IOException e) {
    String cause = e instanceof EOFException ? "it is cut off" : Messages.cause(e);
    return new IngotException("cannot read " + split.file() + ": " + cause, e);
  }

  @Override
  public void close() throws IOException {
    buffer.close();
  }
}
