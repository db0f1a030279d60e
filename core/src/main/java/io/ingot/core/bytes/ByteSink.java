package io.ingot.core.bytes;

import java.util.Arrays;

/** A growing byte array that always ends in {@link Bytes#SLACK}. Numbers are little-endian. */
public final class ByteSink {
  private static final int MAX_BYTES = Integer.MAX_VALUE - 1024;

  private byte[] array;
  private int size;

  public ByteSink() {
    this(64);
  }

  public ByteSink(int capacity) {
    array = new byte[capacity + Bytes.SLACK];
  }

  /** The bytes so far. Growing replaces the array and leaves the old one unchanged. */
  public byte[] array() {
    return array;
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
  }

  /** Moves the end: back, or forward over bytes written into reserved room. */
  public void resize(int newSize) {
    size = newSize;
  }

  /** Makes room for more bytes, and returns the array to write them to. */
  public byte[] reserve(int more) {
    if (more > array.length - Bytes.SLACK - size) {
      grow(more);
    }
    return array;
  }

  private void grow(int more) {
    long needed = (long) size + more + Bytes.SLACK;
    if (needed > MAX_BYTES) {
      throw new IllegalStateException("a buffer would pass 2 GB");
    }
    array =
        Arrays.copyOf(array, (int) Math.min(MAX_BYTES, Math.max(needed, array.length * 3L / 2)));
  }

  public void writeByte(int value) {
    reserve(1)[size++] = (byte) value;
  }

  public void writeShort(int value) {
    writeLowBytes(value, Short.BYTES);
  }

  public void writeInt(int value) {
    Bytes.putInt(reserve(Integer.BYTES), size, value);
    size += Integer.BYTES;
  }

  public void writeBigEndianInt(int value) {
    writeInt(Integer.reverseBytes(value));
  }

  public void writeLong(long value) {
    writeLowBytes(value, Long.BYTES);
  }

  /** Writes the lowest {@code count} bytes of a value. */
  public void writeLowBytes(long value, int count) {
    Bytes.putLong(reserve(Long.BYTES), size, value);
    size += count;
  }

  /** Seven bits a byte, lowest first; the high bit says that more follow. */
  public void writeVarLong(long value) {
    byte[] to = reserve(10);
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      to[size++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    to[size++] = (byte) rest;
  }

  public void write(byte[] bytes) {
    write(bytes, 0, bytes.length);
  }

  public void write(byte[] bytes, int from, int length) {
    byte[] to = reserve(length);
    if (length <= 16 && from <= bytes.length - 16) {
      // Most values are this short, and two moves beat a call.
      Bytes.putLong(to, size, Bytes.getLong(bytes, from));
      Bytes.putLong(to, size + 8, Bytes.getLong(bytes, from + 8));
    } else {
      System.arraycopy(bytes, from, to, size, length);
    }
    size += length;
  }

  public void write(ByteSink other) {
    write(other.array, 0, other.size);
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(array, size);
  }
}
