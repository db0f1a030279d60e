package io.ingot.core.scratch;

import java.nio.IntBuffer;
import org.jspecify.annotations.Nullable;

/** An array of ints in {@link Scratch} memory. It starts as zeros. */
public final class IntArray implements AutoCloseable {
  private final Scratch scratch;
  private Scratch.Space space;
  private int[] heap;
  private @Nullable IntBuffer mapped;
  private int length;

  IntArray(Scratch scratch, int length) {
    this.scratch = scratch;
    this.length = length;
    space = scratch.allocate((long) length * Integer.BYTES);
    mapped = space.mapping == null ? null : space.mapping.asIntBuffer();
    heap = new int[mapped == null ? length : 0];
  }

  public int length() {
    return length;
  }

  public int get(int index) {
    return mapped == null ? heap[index] : mapped.get(index);
  }

  public void set(int index, int value) {
    if (mapped == null) {
      heap[index] = value;
    } else {
      mapped.put(index, value);
    }
  }

  /** Copies a range to the same place in another array. */
  public void copyTo(IntArray other, int from, int to) {
    if (mapped == null && other.mapped == null) {
      System.arraycopy(heap, from, other.heap, from, to - from);
    } else {
      other.view().put(from, view(), from, to - from);
    }
  }

  /** Grows to at least a length. */
  public void reserve(long needed) {
    if (needed > length) {
      IntArray larger = new IntArray(scratch, Scratch.grow(length, needed, Integer.BYTES));
      copyTo(larger, 0, length);
      space.release();
      space = larger.space;
      heap = larger.heap;
      mapped = larger.mapped;
      length = larger.length;
    }
  }

  private IntBuffer view() {
    return mapped == null ? IntBuffer.wrap(heap) : mapped;
  }

  @Override
  public void close() {
    space.release();
    heap = new int[0];
    mapped = null;
  }
}
