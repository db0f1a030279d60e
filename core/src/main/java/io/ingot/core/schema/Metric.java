package io.ingot.core.schema;

import io.ingot.core.DruidJson;
import io.ingot.unique.UniqueAggregatorFactory;
import java.io.Serializable;
import org.apache.druid.query.aggregation.AggregatorFactory;
import org.apache.druid.query.aggregation.FilteredAggregatorFactory;
import org.jspecify.annotations.Nullable;

/**
 * A column that rollup aggregates.
 *
 * @param json its entry in Druid's {@code metricsSpec}
 * @param dictionary the name of the one that its ids come from, if it is {@code unique}
 */
public record Metric(String name, String json, @Nullable String dictionary)
    implements Serializable {

  public AggregatorFactory factory() {
    return DruidJson.read(json, AggregatorFactory.class);
  }

  /** The aggregator inside any filters, which must be {@code unique}. */
  public UniqueAggregatorFactory unique() {
    AggregatorFactory inner = factory();
    while (inner instanceof FilteredAggregatorFactory filtered) {
      inner = filtered.getAggregator();
    }
    return (UniqueAggregatorFactory) inner;
  }
}
