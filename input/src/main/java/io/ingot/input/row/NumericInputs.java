package io.ingot.input.row;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.DruidJson;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Metric;
import io.ingot.core.schema.Schema;
import java.util.HashSet;
import java.util.Set;
import org.apache.druid.query.aggregation.AggregatorFactory;
import org.apache.druid.query.aggregation.FilteredAggregatorFactory;

/** Finds the fields that a schema reads as numbers. */
final class NumericInputs {
  private NumericInputs() {}

  static Set<String> of(Schema schema) {
    Set<String> names = new HashSet<>();
    schema.dimensions().stream()
        .filter(NumericInputs::isNumeric)
        .forEach(dimension -> names.add(dimension.name()));
    for (Metric metric : schema.metrics()) {
      AggregatorFactory factory = metric.factory();
      while (factory instanceof FilteredAggregatorFactory filtered) {
        factory = filtered.getAggregator();
      }
      JsonNode json = DruidJson.mapper().valueToTree(factory);
      if (json.path("type").asText().matches("(long|float|double|quantiles|Kll|expression).*")) {
        names.addAll(factory.requiredFields());
      }
      json.path("metricColumns").forEach(column -> names.add(column.asText()));
    }
    return names;
  }

  private static boolean isNumeric(Dimension dimension) {
    return dimension.castTo() == null
        ? Set.of(ColumnType.LONG, ColumnType.FLOAT, ColumnType.DOUBLE).contains(dimension.type())
        : !dimension.castTo().contains("STRING");
  }
}
