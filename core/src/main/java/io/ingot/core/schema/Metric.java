package io.ingot.core.schema;

import io.ingot.core.DruidJson;
import java.io.Serializable;
import org.apache.druid.query.aggregation.AggregatorFactory;

/**
 * A column that rollup aggregates.
 *
 * @param json its entry in Druid's {@code metricsSpec}
 */
public record Metric(String name, String json) implements Serializable {

  public AggregatorFactory factory() {
    return DruidJson.read(json, AggregatorFactory.class);
  }
}
