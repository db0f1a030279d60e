package io.ingot.core.scratch;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Hands out the large arrays of one segment build. They come from the heap while the budget lasts,
 * and then from mapped temporary files, so that a shard of any size builds by the same code in a
 * bounded heap.
 */
public final class Scratch implements Closeable {
  /** Mapping a file for less than this would cost more than it saves. */
  private static final int SMALL = 16 << 10;

  private static final int MOST_BYTES = Integer.MAX_VALUE - 1024;

  private final long budget;
  private final Path folder;
  private final Set<Space> mapped = new HashSet<>();
  private long heapInUse;

  /** The memory behind one array: a share of the budget, or a file. */
  final class Space {
    private final int bytes;
    private final @Nullable FileChannel file;
    final @Nullable ByteBuffer mapping;

    private Space(int bytes, @Nullable FileChannel file, @Nullable ByteBuffer mapping) {
      this.bytes = bytes;
      this.file = file;
      this.mapping = mapping;
    }

    void release() {
      if (file == null) {
        heapInUse -= bytes;
        return;
      }
      mapped.remove(this);
      // Only the garbage collector unmaps. Truncating gives the pages and the disk back now.
      try (file) {
        file.truncate(0);
      } catch (IOException e) {
        throw failure(e);
      }
    }
  }

  public Scratch(long budget, Path folder) {
    this.budget = budget;
    this.folder = folder;
  }

  /** Where temporary files go. */
  public Path folder() {
    return folder;
  }

  public IntArray ints(int length) {
    return new IntArray(this, length);
  }

  public LongArray longs(int length) {
    return new LongArray(this, length);
  }

  public ByteArray bytes() {
    return new ByteArray(this);
  }

  /** The next length of an array that must hold {@code needed} elements. */
  static int grow(int length, long needed, int elementBytes) {
    checkSize(needed * elementBytes);
    return (int) Math.min(MOST_BYTES / elementBytes, Math.max(needed, length * 2L));
  }

  private static void checkSize(long bytes) {
    if (bytes > MOST_BYTES) {
      throw new IngotException(
          "a column of one segment would pass 2 GB; ask for more shards, with numShards or a lower targetRowsPerSegment");
    }
  }

  Space allocate(long bytes) {
    checkSize(bytes);
    if (heapInUse + bytes <= budget || bytes <= Math.min(SMALL, budget / 64)) {
      heapInUse += bytes;
      return new Space((int) bytes, null, null);
    }
    try {
      FileChannel file =
          FileChannel.open(
              Files.createTempFile(folder, "ingot-", ".scratch"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      try {
        Space space = new Space((int) bytes, file, map(file, (int) bytes));
        mapped.add(space);
        return space;
      } catch (IOException e) {
        file.close();
        throw e;
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Writes the zeros first: a full disk is an exception here, but a crash under a mapping. */
  private static ByteBuffer map(FileChannel file, int bytes) throws IOException {
    ByteBuffer zeros = ByteBuffer.allocate(Math.min(bytes, 1 << 20));
    for (long left = bytes; left > 0; ) {
      left -= file.write(zeros.clear().limit((int) Math.min(left, zeros.capacity())));
    }
    return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private IngotException failure(IOException e) {
    return new IngotException(
        "cannot use temporary files in " + folder + " (io.tmp.dirs): " + Messages.cause(e), e);
  }

  @Override
  public void close() {
    List.copyOf(mapped).forEach(Space::release);
  }
}
