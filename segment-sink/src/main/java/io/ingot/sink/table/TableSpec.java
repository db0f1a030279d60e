package io.ingot.sink.table;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.DruidJson;
import io.ingot.core.Messages;
import io.ingot.core.aggregate.Aggregator;
import io.ingot.core.aggregate.Aggregators;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Metric;
import io.ingot.core.schema.Schema;
import io.ingot.core.spec.SpecNode;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.TimeColumn;
import io.ingot.sink.storage.Location;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * What the rest of a spec says about the table that its {@code target} is to hold.
 *
 * @param files finds a file that the spec names
 */
public record TableSpec(
    String name,
    Schema schema,
    Bucketing bucketing,
    TimeColumn time,
    Partitioning partitioning,
    boolean streams,
    Function<String, Location> files) {
  /**
   * The type of the time, of each dimension and of each metric. It refuses what only Druid stores.
   */
  public Map<String, ColumnType> columns(SpecNode block, Set<String> sketches) {
    String target = block.get("type").text();
    if (schema.discover()) {
      throw block.error(target + " has fixed columns, so the spec must list its dimensions");
    }
    Map<String, ColumnType> columns =
        new LinkedHashMap<>(Map.of(Schema.TIME_COLUMN, ColumnType.LONG));
    for (Dimension dimension : schema.dimensions()) {
      if (dimension.type() == ColumnType.AUTO) {
        throw block.error(
            target
                + " cannot store the auto or json dimension "
                + Messages.quote(dimension.name()));
      }
      columns.put(dimension.name(), dimension.type());
    }
    for (Metric metric : schema.metrics()) {
      Aggregator aggregator = Aggregators.of(metric.factory());
      if (!(aggregator instanceof Aggregator.OfNumber)
          && !(aggregator instanceof Aggregator.OfSketch sketch
              && sketches.contains(sketch.typeName()))) {
        throw block.error(
            target
                + " cannot store the metric "
                + Messages.quote(metric.name())
                + ", a "
                + DruidJson.read(metric.json(), JsonNode.class).findValuesAsText("type").stream()
                    .filter(Aggregators.types()::contains)
                    .findFirst()
                    .orElse("")
                + "; it takes counts, sums, minimums, maximums and "
                + String.join(" and ", new TreeSet<>(sketches)));
      }
      columns.put(metric.name(), aggregator.type());
    }
    return columns;
  }
}
