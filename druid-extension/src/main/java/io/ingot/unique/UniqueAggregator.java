package io.ingot.unique;

import java.nio.ByteBuffer;
import org.apache.druid.query.aggregation.Aggregator;
import org.apache.druid.segment.BaseObjectColumnValueSelector;

/** One union. Druid may query it while it ingests. */
final class UniqueAggregator implements Aggregator {
  private final BaseObjectColumnValueSelector<?> column;
  private final IdUnion union = new IdUnion();

  UniqueAggregator(BaseObjectColumnValueSelector<?> column) {
    this.column = column;
  }

  @Override
  public void aggregate() {
    aggregateWithSize();
  }

  /** So that a compaction knows when to spill. */
  @Override
  public synchronized long aggregateWithSize() {
    long before = union.heapBytes();
    IdSet.from(column.getObject()).addTo(union);
    return union.heapBytes() - before;
  }

  @Override
  public synchronized Object get() {
    return IdSet.of(ByteBuffer.wrap(union.toBytes()));
  }

  @Override
  public float getFloat() {
    throw new UnsupportedOperationException();
  }

  @Override
  public long getLong() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
