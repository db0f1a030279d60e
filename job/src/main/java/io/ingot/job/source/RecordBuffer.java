package io.ingot.job.source;

import static java.util.Objects.requireNonNull;

import io.ingot.core.bytes.Bytes;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A window on a file's text that moves forward by whole records. */
final class RecordBuffer implements Closeable {
  static final int OVERSIZED = -1;

  private final Framing framing;
  private final int usualCapacity;
  private InputStream in = InputStream.nullInputStream();
  private InputFile.@Nullable Contents stored;
  private long storedPosition;
  private byte[] bytes;
  private long offset;
  private int size;
  private boolean ended;

  RecordBuffer(Framing framing, int capacity) {
    this.framing = framing;
    usualCapacity = capacity;
    bytes = allocate(capacity);
  }

  /** Room for the text, a final line feed that the file may lack, and slack. */
  private static byte[] allocate(int capacity) {
    return new byte[capacity + 1 + Bytes.SLACK];
  }

  private int capacity() {
    return bytes.length - 1 - Bytes.SLACK;
  }

  void open(InputFile file, long at) throws IOException {
    close();
    stored = file.openContents(at);
    in = stored;
    storedPosition = stored.storedPosition();
    bytes = capacity() == usualCapacity ? bytes : allocate(usualCapacity);
    offset = at;
    size = 0;
    ended = false;
  }

  /** The text from {@link #offset} on. */
  byte[] bytes() {
    return bytes;
  }

  long offset() {
    return offset;
  }

  /**
   * Reads as many whole records as fit, of those that start before a place in the file.
   *
   * @return their length; 0 if there are no more; or {@link #OVERSIZED}
   */
  int fill(long stop) throws IOException {
    while (offset < stop) {
      int end =
          size == 0
              ? 0
              : framing.wholeRecords(bytes, 0, size, (int) Math.min(stop - offset, size), ended);
      if (end > 0 || ended) {
        return end;
      }
      if (size >= Framing.MOST_RECORD_BYTES) {
        return OVERSIZED;
      }
      if (size == capacity()) {
        byte[] larger = allocate(Math.min(size * 4, Framing.MOST_RECORD_BYTES));
        System.arraycopy(bytes, 0, larger, 0, size);
        bytes = larger;
      }
      read();
    }
    return 0;
  }

  private void read() throws IOException {
    size += in.readNBytes(bytes, size, capacity() - size);
    ended = size < capacity();
    if (ended && size > 0 && bytes[size - 1] != '\n') {
      bytes[size++] = '\n';
    }
  }

  /** How much of the stored file was read since the last call. */
  long takeStoredBytes() throws IOException {
    long before = storedPosition;
    storedPosition = requireNonNull(stored).storedPosition();
    return storedPosition - before;
  }

  void consume(int length) {
    System.arraycopy(bytes, length, bytes, 0, size - length);
    size -= length;
    offset += length;
  }

  /** Moves past the next line feed, however far away it is. */
  void skipLine() throws IOException {
    int end;
    while ((end = Framing.LINES.recordEnd(bytes, 0, size, ended)) == Framing.INCOMPLETE && !ended) {
      consume(size);
      read();
    }
    consume(Math.max(end, 0));
  }

  /** Moves past the records that start before a place in the file. */
  void skipTo(long stop) throws IOException {
    for (int length = fill(stop); length != 0; length = fill(stop)) {
      if (length == OVERSIZED) {
        skipLine();
      } else {
        consume(length);
      }
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
