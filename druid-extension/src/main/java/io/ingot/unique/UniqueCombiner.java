package io.ingot.unique;

import java.nio.ByteBuffer;
import org.apache.druid.query.aggregation.ObjectAggregateCombiner;
import org.apache.druid.segment.ColumnValueSelector;

/** Merges the rows of one key while Druid merges segments. */
final class UniqueCombiner extends ObjectAggregateCombiner<IdSet> {
  private IdUnion union = new IdUnion();

  @Override
  @SuppressWarnings("rawtypes") // Druid's signature
  public void reset(ColumnValueSelector column) {
    union = new IdUnion();
    fold(column);
  }

  @Override
  @SuppressWarnings("rawtypes")
  public void fold(ColumnValueSelector column) {
    IdSet.from(column.getObject()).addTo(union);
  }

  @Override
  public IdSet getObject() {
    return IdSet.of(ByteBuffer.wrap(union.toBytes()));
  }

  @Override
  public Class<IdSet> classOfObject() {
    return IdSet.class;
  }
}
