package io.ingot.druid.format;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ingot.io.storage.StorageCalls;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Writes to a stream from a second thread, so that one column is deflated while the next is built.
 */
final class WriteBehind implements AutoCloseable {
  /** Small, because the deflater holds up the garbage collector for as long as a call lasts. */
  private static final int PIECE = 64 << 10;

  private static final int MAX_WAITING = 64;

  private final OutputStream out;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          new ThreadFactoryBuilder().setNameFormat("deflate").setDaemon(true).build());
  private final Deque<Future<byte[]>> waiting = new ArrayDeque<>();

  WriteBehind(OutputStream out) {
    this.out = out;
  }

  /** Takes all of a buffer. It may throw what an earlier write failed with. */
  void write(ByteBuffer source) throws IOException {
    while (source.hasRemaining()) {
      byte[] piece = waiting.size() < MAX_WAITING ? new byte[PIECE] : await();
      int length = Math.min(source.remaining(), PIECE);
      source.get(piece, 0, length);
      waiting.add(
          thread.submit(
              () -> {
                out.write(piece, 0, length);
                return piece;
              }));
    }
  }

  /** Waits until all is written. The stream may then be used directly. */
  void drain() throws IOException {
    while (!waiting.isEmpty()) {
      await();
    }
  }

  private byte[] await() throws IOException {
    return StorageCalls.await(waiting.remove());
  }

  /** Drops what waits, and returns once nothing more will be written. */
  @Override
  public void close() {
    thread.shutdownNow();
    Uninterruptibles.awaitTerminationUninterruptibly(thread);
  }
}
