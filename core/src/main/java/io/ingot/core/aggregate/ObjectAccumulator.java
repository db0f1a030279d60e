package io.ingot.core.aggregate;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Cells;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An accumulator that keeps one object for each group. */
abstract class ObjectAccumulator<T> implements Accumulator {
  private final List<@Nullable T> values = new ArrayList<>();

  /** Merges a state into a group's object, which is null at first, and returns the result. */
  abstract @Nullable T merge(@Nullable T value, byte[] state, int from, int length);

  /** Rough bytes of heap. */
  abstract long size(T value);

  /** Writes the object's state as a cell. */
  abstract void write(T value, ByteSink out);

  @Override
  public final int open(int group) {
    if (group == values.size()) {
      values.add(null);
    }
    return Long.BYTES;
  }

  @Override
  public final long add(int group, byte[] state, int from, int length) {
    T before = values.get(group);
    long sizeBefore = before == null ? 0 : size(before);
    T after = merge(before, state, from, length);
    values.set(group, after);
    return (after == null ? 0 : size(after)) - sizeBefore;
  }

  @Override
  public final void take(int group, ByteSink out) {
    T value = values.set(group, null);
    if (value == null) {
      Cells.writeNull(out);
    } else {
      write(value, out);
    }
  }
}
