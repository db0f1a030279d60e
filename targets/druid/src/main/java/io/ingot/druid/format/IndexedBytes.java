package io.ingot.druid.format;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.scratch.ByteArray;
import io.ingot.core.scratch.Scratch;

/**
 * Druid's {@code GenericIndexed}, version 1: a list of byte strings. Integers are big-endian.
 *
 * <pre>
 * byte   1
 * byte   1 if the values are sorted and may be searched
 * int    the size of all that follows
 * int    the number of values
 * ints   where each value ends
 * values each an int, -1 for null or else 0, then its bytes
 * </pre>
 */
final class IndexedBytes implements AutoCloseable {
  /** Values gather in a small buffer, which then moves to scratch memory in one copy. */
  private static final int BUFFER = 32 << 10;

  private final boolean sorted;
  private final ByteArray stored;
  private final ByteArray ends;
  private final ByteSink values = new ByteSink();
  private final ByteSink newEnds = new ByteSink();
  private int count;

  IndexedBytes(Scratch scratch, boolean sorted) {
    this.sorted = sorted;
    ends = scratch.bytes();
    stored = scratch.bytes();
  }

  /** Starts a value. The caller appends it to the sink, then calls {@link #end}. */
  ByteSink begin() {
    values.writeInt(0);
    return values;
  }

  void end() {
    newEnds.writeBigEndianInt(stored.size() + values.size());
    count++;
    if (values.size() > BUFFER) {
      move();
    }
  }

  void addNull() {
    values.writeInt(-1);
    end();
  }

  private void move() {
    stored.append(values.array(), 0, values.size());
    ends.append(newEnds.array(), 0, newEnds.size());
    values.clear();
    newEnds.clear();
  }

  /** The bytes, which last until {@link #close}. */
  Pieces finish() {
    move();
    ByteSink header = new ByteSink();
    header.writeByte(1);
    header.writeByte(sorted ? 1 : 0);
    header.writeBigEndianInt(Integer.BYTES + ends.size() + stored.size());
    header.writeBigEndianInt(count);
    return new Pieces().add(header).add(ends.view()).add(stored.view());
  }

  @Override
  public void close() {
    ends.close();
    stored.close();
  }
}
