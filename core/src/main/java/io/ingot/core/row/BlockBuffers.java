package io.ingot.core.row;

import io.ingot.core.bytes.ByteSink;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Gathers rows into blocks, one for each destination, with all of them under one budget. */
public final class BlockBuffers {
  /** Rough heap cost of a buffer apart from its rows. */
  private static final int OVERHEAD = 96;

  /** Takes full blocks. They are lent: see {@link Block#kept}. */
  @FunctionalInterface
  public interface Output {
    void emit(int destination, Block block);
  }

  private final int blockSize;
  private final long budget;
  private final Output output;
  private @Nullable ByteSink[] buffers = new ByteSink[0];
  private long allocated;

  public BlockBuffers(int blockSize, long budget, Output output) {
    this.blockSize = blockSize;
    this.budget = budget;
    this.output = output;
  }

  /** Adds a row. Destinations should be small numbers: they index an array. */
  public void add(int destination, byte[] bytes, int row) {
    int length = Rows.length(bytes, row);
    ByteSink buffer = destination < buffers.length ? buffers[destination] : null;
    if (buffer == null) {
      buffer = open(destination, length);
    } else if (buffer.size() + length > blockSize) {
      output.emit(destination, Block.of(buffer));
      buffer.clear();
    }
    int capacity = buffer.array().length;
    buffer.write(bytes, row, length);
    allocated += buffer.array().length - capacity;
    if (allocated > budget) {
      flush();
    }
  }

  private ByteSink open(int destination, int length) {
    if (destination >= buffers.length) {
      buffers = Arrays.copyOf(buffers, Math.max(destination + 1, buffers.length * 2));
    }
    ByteSink buffer = new ByteSink(length);
    buffers[destination] = buffer;
    allocated += length + OVERHEAD;
    return buffer;
  }

  /** Emits every buffered row and frees the buffers. */
  public void flush() {
    for (int destination = 0; destination < buffers.length; destination++) {
      ByteSink buffer = buffers[destination];
      if (buffer != null) {
        output.emit(destination, Block.of(buffer));
      }
    }
    buffers = new ByteSink[0];
    allocated = 0;
  }
}
