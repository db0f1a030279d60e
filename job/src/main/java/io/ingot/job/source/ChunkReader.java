package io.ingot.job.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads splits as chunks of whole records, one split after another. */
public final class ChunkReader implements Closeable {
  /** Small enough to stay in the processor's cache until it is parsed. */
  public static final int CHUNK_BYTES = 256 << 10;

  private static final int SHOWN_OF_OVERSIZED = 200;
  private static final byte[] NO_HEADER = {};

  private final FileLayout layout;
  private final RecordBuffer buffer;
  private @Nullable FileSplit split;
  private byte[] header = NO_HEADER;
  private long firstRecord;

  /** The length of the chunk that is lent out, or {@link RecordBuffer#OVERSIZED}. */
  private int lent;

  public ChunkReader(FileLayout layout, int chunkBytes) {
    this.layout = layout;
    buffer = new RecordBuffer(layout.framing(), chunkBytes);
  }

  public void open(FileSplit next) {
    boolean sameFile = split != null && split.file().equals(next.file());
    long knownBoundary =
        sameFile && lent == 0 && buffer.offset() <= next.start() ? buffer.offset() : 0;
    split = next;
    lent = 0;
    try {
      if (!sameFile) {
        readHeader(next.file());
      }
      if (next.start() <= firstRecord) {
        if (sameFile || !hasPreamble()) {
          buffer.open(next.file(), firstRecord);
        }
      } else if (next.aligned()) {
        buffer.open(next.file(), next.start());
      } else if (layout.framing() == Framing.LINES) {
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

  private boolean hasPreamble() {
    return layout.hasHeader() || layout.skipRows() > 0;
  }

  private void readHeader(InputFile file) throws IOException {
    header = NO_HEADER;
    if (!hasPreamble()) {
      return;
    }
    buffer.open(file, 0);
    for (int row = 0;
        row < layout.skipRows() || (layout.hasHeader() && header.length == 0);
        row++) {
      int length = buffer.fill(buffer.offset() + 1);
      if (length == RecordBuffer.OVERSIZED) {
        throw new IOException(
            "its header is longer than " + (Framing.MOST_RECORD_BYTES >> 20) + " MB");
      } else if (length == 0) {
        break;
      }
      int start = Framing.skipByteOrderMark(buffer.bytes(), 0);
      // Else the whole file would pass for its header, and its rows would never be counted.
      int end = Framing.textEnd(buffer.bytes(), 0, length);
      if (Framing.hasBareCarriageReturn(buffer.bytes(), 0, end)) {
        throw new IOException(Framing.BARE_CARRIAGE_RETURNS);
      }
      if (row >= layout.skipRows()
          && !new String(buffer.bytes(), start, length - start, UTF_8).isBlank()) {
        header = Arrays.copyOfRange(buffer.bytes(), start, length);
      }
      buffer.consume(length);
    }
    firstRecord = buffer.offset();
  }

  /** The split's next chunk, which replaces the one before, or null at its end. */
  public @Nullable Chunk next() {
    FileSplit current = requireNonNull(split);
    try {
      release();
      lent = buffer.fill(current.end());
      if (lent == 0) {
        if (current.end() != FileSplit.WHOLE_FILE && buffer.offset() < current.end()) {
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
          header,
          oversized,
          buffer.takeStoredBytes());
    } catch (IOException e) {
      throw unreadable(current, e);
    }
  }

  private void release() throws IOException {
    if (lent == RecordBuffer.OVERSIZED) {
      buffer.skipLine();
    } else if (lent > 0) {
      buffer.consume(lent);
    }
    lent = 0;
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
