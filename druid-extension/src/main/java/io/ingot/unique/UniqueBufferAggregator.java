package io.ingot.unique;

import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.nio.ByteBuffer;
import java.util.IdentityHashMap;
import java.util.function.Supplier;
import org.apache.druid.query.aggregation.BufferAggregator;
import org.apache.druid.query.aggregation.VectorAggregator;
import org.jspecify.annotations.Nullable;

/**
 * A union for each of a query's groups. They have no fixed size, so they are on the heap, found by
 * the group's place in Druid's buffer.
 */
final class UniqueBufferAggregator implements BufferAggregator, VectorAggregator {
  /** The current row's value, or for a vectorized query an array of them. */
  private final Supplier<@Nullable Object> column;

  private final IdentityHashMap<ByteBuffer, Int2ObjectMap<IdUnion>> unions =
      new IdentityHashMap<>();

  UniqueBufferAggregator(Supplier<@Nullable Object> column) {
    this.column = column;
  }

  private Int2ObjectMap<IdUnion> in(ByteBuffer buffer) {
    return unions.computeIfAbsent(buffer, key -> new Int2ObjectOpenHashMap<>());
  }

  @Override
  public void init(ByteBuffer buffer, int position) {
    in(buffer).put(position, new IdUnion());
  }

  @Override
  public void aggregate(ByteBuffer buffer, int position) {
    IdSet.from(column.get()).addTo(in(buffer).get(position));
  }

  @Override
  public void aggregate(ByteBuffer buffer, int position, int firstRow, int endRow) {
    Object[] values = (Object[]) requireNonNull(column.get());
    IdUnion union = in(buffer).get(position);
    for (int row = firstRow; row < endRow; row++) {
      IdSet.from(values[row]).addTo(union);
    }
  }

  @Override
  public void aggregate(
      ByteBuffer buffer, int count, int[] positions, int @Nullable [] rows, int offset) {
    Object[] values = (Object[]) requireNonNull(column.get());
    Int2ObjectMap<IdUnion> groups = in(buffer);
    for (int i = 0; i < count; i++) {
      IdSet.from(values[rows == null ? i : rows[i]]).addTo(groups.get(positions[i] + offset));
    }
  }

  @Override
  public Object get(ByteBuffer buffer, int position) {
    return IdSet.of(ByteBuffer.wrap(in(buffer).get(position).toBytes()));
  }

  @Override
  public void relocate(int from, int to, ByteBuffer oldBuffer, ByteBuffer newBuffer) {
    in(newBuffer).put(to, in(oldBuffer).remove(from));
  }

  @Override
  public float getFloat(ByteBuffer buffer, int position) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long getLong(ByteBuffer buffer, int position) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {
    unions.clear();
  }
}
