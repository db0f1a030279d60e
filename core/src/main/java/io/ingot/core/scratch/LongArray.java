package io.ingot.core.scratch;

import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/** An array of longs in {@link Scratch} memory. It starts as zeros. */
public final class LongArray implements AutoCloseable {
  private final Scratch.Space space;
  private long[] heap;
  private @Nullable LongBuffer mapped;
  private final int length;

  LongArray(Scratch scratch, int length) {
    this.length = length;
    space = scratch.allocate((long) length * Long.BYTES);
    mapped = space.mapping == null ? null : space.mapping.asLongBuffer();
    heap = new long[mapped == null ? length : 0];
  }

  public int length() {
    return length;
  }

  public long get(int index) {
    return mapped == null ? heap[index] : mapped.get(index);
  }

  public void set(int index, long value) {
    if (mapped == null) {
      heap[index] = value;
    } else {
      mapped.put(index, value);
    }
  }

  /** Copies a range to the same place in another array. */
  public void copyTo(LongArray other, int from, int to) {
    if (mapped == null && other.mapped == null) {
      System.arraycopy(heap, from, other.heap, from, to - from);
    } else {
      other.view().put(from, view(), from, to - from);
    }
  }

  private LongBuffer view() {
    return mapped == null ? LongBuffer.wrap(heap) : mapped;
  }

  @Override
  public void close() {
    space.release();
    heap = new long[0];
    mapped = null;
  }
}
