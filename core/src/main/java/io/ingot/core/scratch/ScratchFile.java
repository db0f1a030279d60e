package io.ingot.core.scratch;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A temporary file that grows by mapped pieces. Not even a killed process leaves it behind. */
final class ScratchFile implements Closeable {
  private static final int MAX_WRITE = 1 << 20;

  private final FileChannel file;

  ScratchFile(Path folder) throws IOException {
    file =
        FileChannel.open(
            Files.createTempFile(folder, "ingot-", ".scratch"),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
  }

  /** Writes the zeros first: a full disk is an exception here, but a crash under a mapping. */
  ByteBuffer extend(int bytes) throws IOException {
    long start = file.position();
    ByteBuffer zeros = ByteBuffer.allocate(Math.min(bytes, MAX_WRITE));
    for (long left = bytes; left > 0; ) {
      left -= file.write(zeros.clear().limit((int) Math.min(left, zeros.capacity())));
    }
    return file.map(FileChannel.MapMode.READ_WRITE, start, bytes);
  }

  /** Only the garbage collector unmaps. Truncating gives the pages and the disk back now. */
  @Override
  public void close() throws IOException {
    try (file) {
      if (file.isOpen()) { // an interrupt closes it
        file.truncate(0);
      }
    }
  }
}
