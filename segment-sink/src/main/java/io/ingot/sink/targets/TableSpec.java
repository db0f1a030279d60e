package io.ingot.sink.targets;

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
import io.ingot.sink.commit.Intent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a spec says about one table, in terms that hold for every target.
 *
 * @param target the type of the target
 * @param dynamic whether rows are spread by size alone, so that no reader may prune shards
 * @param streams whether the job commits many times, and only adds
 */
public record TableSpec(
    String target,
    String name,
    Role role,
    Schema schema,
    Bucketing bucketing,
    TimeColumn time,
    Partitioning partitioning,
    boolean dynamic,
    List<Projection> projections,
    boolean streams,
    Intent intent) {

  /** A table's place in its job. */
  public enum Role {
    ALONE,
    BASE,
    VIEW
  }

  /**
   * The keys of the spec's {@code target} that describe this table. A view's are under {@code
   * views}.
   */
  public SpecNode block(SpecNode spec) {
    return role == Role.VIEW ? spec.get("target").get("views").get(name) : spec.get("target");
  }

  /** Refuses what a target cannot do if a batch can only replace its files. */
  public void checkOnlyReplaces(SpecNode block) {
    if (!projections.isEmpty()
        || (intent.append() && !streams)
        || !intent.dropIntervals().isEmpty()) {
      throw block.error(target + " takes no projections, appendToExisting or dropExisting");
    }
  }

  /**
   * The type of the time, of each dimension and of each metric. It refuses what only Druid stores.
   */
  public Map<String, ColumnType> columns(SpecNode block, Set<String> sketches) {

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
