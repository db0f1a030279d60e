package io.ingot.input.chunk;

import io.ingot.core.bytes.Bytes;
import io.ingot.input.file.InputFile;
import io.ingot.input.file.InputFile.Contents;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;

/** A window on a file's text that moves forward by whole records. */
final class RecordBuffer implements Closeable {
  static final int OVERSIZED = -1;

  private final TextOpener opener;
  private Framing framing;
  private final int usualCapacity;
  private Contents text = new Contents(InputStream.nullInputStream(), () -> 0L);
  private long storedPosition;
  private byte[] bytes;
  private long offset;
  private int size;
  private boolean ended;
  private boolean addedLineFeed;

  RecordBuffer(TextOpener opener, Framing framing, int capacity) {
    this.opener = opener;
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
    text = opener.open(file, at);
    // A decompressor has read ahead by now, and through all of a small file.
    storedPosition = at == 0 ? 0 : text.storedPosition().get();
    bytes = capacity() == usualCapacity ? bytes : allocate(usualCapacity);
    offset = at;
    size = 0;
    ended = false;
    addedLineFeed = false;
  }

  Framing framing() {
    return framing;
  }

  /** Frames a JSON file that was just opened by its objects or, if that will do, by its lines. */
  void findJsonShape() throws IOException {
    JsonFraming.Shape shape;
    do {
      readMore();
      shape = JsonFraming.shape(bytes, size, ended || size >= Framing.MAX_RECORD_BYTES);
    } while (shape == JsonFraming.Shape.UNKNOWN);
    framing = shape == JsonFraming.Shape.DOCUMENT ? Framing.JSON : Framing.LINES;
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
      if (size >= Framing.MAX_RECORD_BYTES) {
        return OVERSIZED;
      }
      readMore();
    }
    return 0;
  }

  private void readMore() throws IOException {
    if (size == capacity()) {
      byte[] larger = allocate(Math.min(size * 4, Framing.MAX_RECORD_BYTES));
      System.arraycopy(bytes, 0, larger, 0, size);
      bytes = larger;
    }
    size += text.in().readNBytes(bytes, size, capacity() - size);
    ended = size < capacity();
    if (ended && size > 0 && bytes[size - 1] != '\n') {
      bytes[size++] = '\n';
      addedLineFeed = true;
    }
  }

  /** Whether records of this length end in a line feed that the file lacks. */
  boolean hasAddedLineFeed(int length) {
    return addedLineFeed && length == size;
  }

  /** How much of the stored file was read since the last call. */
  long takeStoredBytes() throws IOException {
    long before = storedPosition;
    storedPosition = text.storedPosition().get();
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
      readMore();
    }
    consume(Math.max(end, 0));
  }

  /** Moves past the records that start before a place in the file. */
  void skipTo(long stop) throws IOException {
    for (int length = fill(stop); length != 0; length = fill(stop)) {
      skip(length);
    }
  }

  /** Moves past what {@link #fill} has found. */
  void skip(int length) throws IOException {
    if (length == OVERSIZED) {
      skipLine();
    } else if (length > 0) {
      consume(length);
    }
  }

  @Override
  public void close() throws IOException {
    text.in().close();
  }
}
