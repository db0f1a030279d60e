package io.ingot.core.field;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;

/** The current row's values for {@code unique} metrics, which need ids from a dictionary. */
public final class DistinctValues {
  private final ByteSink values = new ByteSink();
  private int metric;
  private long storedIds;

  /** Takes one value of a metric. The array has slack, and is only lent. */
  @FunctionalInterface
  public interface Taker {
    void take(int metric, byte[] bytes, int from, int length);
  }

  public void clear() {
    values.clear();
    storedIds = 0;
  }

  /** Says whose values come next, and returns a mark for {@link #undo}. */
  public int begin(int nextMetric) {
    metric = nextMetric;
    return values.size();
  }

  public void undo(int mark) {
    values.resize(mark);
  }

  public void add(byte[] bytes, int from, int length) {
    values.writeInt(metric);
    Cells.write(values, bytes, from, length);
  }

  /** Counts ids that the row holds already, as it was read from a segment. */
  public void addStored(long ids) {
    storedIds += ids;
  }

  public long storedIds() {
    return storedIds;
  }

  public void forEach(Taker taker) {
    byte[] bytes = values.array();
    for (int at = Integer.BYTES; at < values.size(); at = Cells.skip(bytes, at) + Integer.BYTES) {
      int header = Cells.header(bytes, at);
      taker.take(
          Bytes.getInt(bytes, at - Integer.BYTES),
          bytes,
          Cells.start(at, header),
          Cells.length(header));
    }
  }
}
