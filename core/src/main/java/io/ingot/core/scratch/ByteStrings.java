package io.ingot.core.scratch;

import io.ingot.core.bytes.ByteSink;

/** A list of byte strings in {@link Scratch} memory. */
public final class ByteStrings implements AutoCloseable {
  private final ByteArray bytes;
  private final IntArray bounds;
  private int count;

  public ByteStrings(Scratch scratch) {
    bytes = scratch.bytes();
    bounds = scratch.ints(16);
  }

  public int count() {
    return count;
  }

  /** The strings one after another. */
  public ByteArray bytes() {
    return bytes;
  }

  public int start(int index) {
    return bounds.get(index);
  }

  public int length(int index) {
    return bounds.get(index + 1) - bounds.get(index);
  }

  /** Adds a string and returns its index. */
  public int add(byte[] source, int from, int length) {
    bytes.append(source, from, length);
    bounds.reserve(count + 2L);
    bounds.set(count + 1, bytes.size());
    return count++;
  }

  public void copyTo(int index, ByteSink out) {
    bytes.copyTo(start(index), length(index), out);
  }

  @Override
  public void close() {
    bytes.close();
    bounds.close();
  }
}
