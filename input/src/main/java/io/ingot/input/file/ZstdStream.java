package io.ingot.input.file;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;

/**
 * Decompresses zstd, and fails if the input ends inside a frame. The library's own streams take
 * that for the end of the file when an earlier frame ended shortly before.
 */
final class ZstdStream extends InputStream {
  private static final int BUFFER = 64 << 10;

  private final ReadableByteChannel in;
  private final ZstdDecompressCtx decoder = new ZstdDecompressCtx();
  private final ByteBuffer packed = ByteBuffer.allocateDirect(BUFFER).flip();
  private final ByteBuffer text = ByteBuffer.allocateDirect(BUFFER).flip();
  private boolean betweenFrames = true;

  ZstdStream(InputStream in) {
    this.in = Channels.newChannel(in);
  }

  @Override
  public int read(byte[] into, int from, int length) throws IOException {
    while (!text.hasRemaining()) {
      boolean ended = false;
      if (!packed.hasRemaining()) {
        ended = in.read(packed.clear()) < 0;
        packed.flip();
      }
      if (ended && betweenFrames) {
        return -1;
      }
      try {
        betweenFrames = decoder.decompressDirectByteBufferStream(text.clear(), packed);
      } catch (ZstdException e) {
        throw new IOException(e);
      }
      if (!text.flip().hasRemaining() && ended && !betweenFrames) {
        throw new EOFException();
      }
    }
    int count = Math.min(length, text.remaining());
    text.get(into, from, count);
    return count;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public void close() throws IOException {
    decoder.close();
    in.close();
  }
}
