package io.ingot.core.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.aggregate.Aggregator;
import io.ingot.core.aggregate.Aggregators;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Cells;
import io.ingot.core.field.DistinctValues;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Metric;
import io.ingot.core.schema.Schema;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.druid.collections.SerializablePair;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.query.aggregation.AggregatorFactory;
import org.jspecify.annotations.Nullable;

/** Shows binary rows as a query would: by column name, with a sketch as its estimate. */
public final class RowValues {
  private final Schema schema;
  private final List<AggregatorFactory> factories;
  private final List<Aggregator> aggregators;

  public RowValues(Schema schema) {
    this.schema = schema;
    factories = schema.metrics().stream().map(Metric::factory).toList();
    aggregators = factories.stream().map(Aggregators::of).toList();
  }

  /** With the values that still wait for their ids. */
  public Map<String, @Nullable Object> of(byte[] bytes, int row, DistinctValues distinct) {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    values.put(Schema.TIME_COLUMN, DateTimes.utc(Rows.time(bytes, row)).toString());
    int at = Rows.firstDimension(row);
    for (Dimension dimension : schema.dimensions()) {
      values.put(dimension.name(), KeyValues.at(dimension.type(), bytes, at));
      at = Cells.skip(bytes, at);
    }
    for (; at < Rows.keyEnd(bytes, row); at = Cells.skip(bytes, Cells.skip(bytes, at))) {
      values.put(
          String.valueOf(KeyValues.at(ColumnType.STRING, bytes, at)),
          KeyValues.at(schema.discoveredType(), bytes, Cells.skip(bytes, at)));
    }
    at = Rows.firstMetric(bytes, row);
    for (int i = 0; i < aggregators.size(); i++, at = Cells.skip(bytes, at)) {
      int header = Cells.header(bytes, at);
      values.put(
          factories.get(i).getName(),
          header == Cells.NULL
              ? null
              : metric(i, bytes, Cells.start(at, header), Cells.length(header)));
    }
    Map<Integer, Set<String>> waiting = new HashMap<>();
    distinct.forEach(
        (metric, value, from, length) ->
            waiting
                .computeIfAbsent(metric, key -> new HashSet<>())
                .add(new String(value, from, length, UTF_8)));
    waiting.forEach((metric, set) -> values.put(factories.get(metric).getName(), set.size()));
    return values;
  }

  private @Nullable Object metric(int index, byte[] state, int from, int length) {
    Aggregator aggregator = aggregators.get(index);
    if (aggregator instanceof Aggregator.OfNumber number) {
      long bits = number.finish(state, from, length);
      return number.type() == ColumnType.LONG
          ? (Object) bits
          : (Object) Double.longBitsToDouble(bits);
    } else if (aggregator instanceof Aggregator.OfTimedValue timed) {
      return timed.finish(state, from, length) instanceof SerializablePair<?, ?> pair
          ? pair.rhs
          : null;
    }
    ByteSink sketch = new ByteSink();
    ((Aggregator.OfSketch) aggregator).finish(state, from, length, sketch);
    AggregatorFactory factory = factories.get(index).getCombiningFactory();
    return sketch.size() == 0
        ? null
        : factory.finalizeComputation(factory.deserialize(sketch.toByteArray()));
  }
}
