package io.ingot.input.file;

import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.flink.core.fs.FSDataInputStream;

/** A stream that seeks by reading, so that it has a checksum of all the bytes before its place. */
public abstract class ForwardStream extends FSDataInputStream {
  private final CRC32 checksum = new CRC32();
  private long position;

  /** Reads at least one byte, or returns -1 at the end. */
  protected abstract int readNext(byte[] into, int from, int length) throws IOException;

  protected final long checksum() {
    return checksum.getValue();
  }

  @Override
  public final int read(byte[] into, int from, int length) throws IOException {
    int count = length == 0 ? 0 : readNext(into, from, length);
    if (count > 0) {
      checksum.update(into, from, count);
      position += count;
    }
    return count;
  }

  @Override
  public final int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public final void seek(long target) throws IOException {
    if (target < position) {
      throw new IllegalStateException("this stream cannot go back");
    }
    skipNBytes(target - position);
  }

  @Override
  public final long getPos() {
    return position;
  }
}
