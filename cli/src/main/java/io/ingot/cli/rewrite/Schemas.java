package io.ingot.cli.rewrite;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import io.ingot.core.DruidJson;
import io.ingot.core.IngotException;
import io.ingot.core.schema.Schema;
import io.ingot.sink.targets.StoredSchema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.druid.java.util.common.granularity.Granularities;
import org.apache.druid.query.aggregation.AggregatorFactory;
import org.apache.druid.query.aggregation.AggregatorFactoryNotMergeableException;

/** Merges the schemas of segments into one that loses none of their values. */
final class Schemas {
  private static final String TYPE = "type";
  private static final String LISTS = "multiValueHandling";

  private Schemas() {}

  /** Whether one job can write the rows of both, each with the types and rollup that it has. */
  static boolean agree(StoredSchema left, StoredSchema right) {
    return left.metrics().equals(right.metrics())
        && left.withoutAggregator().equals(right.withoutAggregator())
        && left.queryGranularity().equals(right.queryGranularity())
        && left.rollup() == right.rollup()
        && left.projections().equals(right.projections())
        && left.dimensions().containsKey(Schema.TIME_COLUMN)
            == right.dimensions().containsKey(Schema.TIME_COLUMN)
        && Sets.intersection(left.dimensions().keySet(), right.dimensions().keySet()).stream()
            .allMatch(
                name ->
                    requireNonNull(left.dimensions().get(name))
                        .path(TYPE)
                        .equals(requireNonNull(right.dimensions().get(name)).path(TYPE)));
  }

  /** The columns come in the order of the first. */
  static StoredSchema merge(StoredSchema first, StoredSchema second) {
    Map<String, ObjectNode> dimensions = new LinkedHashMap<>(first.dimensions());
    second.dimensions().forEach((name, json) -> dimensions.merge(name, json, Schemas::dimension));
    if (!first.dimensions().containsKey(Schema.TIME_COLUMN)) {
      dimensions.remove(Schema.TIME_COLUMN);
    }
    Map<String, ObjectNode> metrics = new LinkedHashMap<>(first.metrics());
    Set<String> unknown =
        new TreeSet<>(Sets.union(first.withoutAggregator(), second.withoutAggregator()));
    second
        .metrics()
        .forEach(
            (name, json) -> {
              try {
                metrics.put(name, metric(metrics.getOrDefault(name, json), json));
              } catch (AggregatorFactoryNotMergeableException e) {
                unknown.add(name);
              }
            });
    Map<String, ObjectNode> projections = new LinkedHashMap<>(first.projections());
    second.projections().forEach(projections::putIfAbsent);
    return new StoredSchema(
        dimensions,
        metrics,
        unknown,
        first.queryGranularity().equals(second.queryGranularity())
            ? first.queryGranularity()
            : Granularities.NONE,
        first.rollup() && second.rollup(),
        projections);
  }

  private static ObjectNode metric(ObjectNode left, ObjectNode right)
      throws AggregatorFactoryNotMergeableException {
    return left.equals(right)
        ? left
        : DruidJson.mapper()
            .valueToTree(
                DruidJson.read(left.toString(), AggregatorFactory.class)
                    .getMergingFactory(DruidJson.read(right.toString(), AggregatorFactory.class)));
  }

  private static ObjectNode dimension(ObjectNode left, ObjectNode right) {
    Set<String> types = new TreeSet<>(List.of(left.path(TYPE).asText(), right.path(TYPE).asText()));
    ObjectNode merged = JsonNodeFactory.instance.objectNode().set("name", left.get("name"));
    boolean hasLists = left.has(LISTS) || right.has(LISTS);
    if (types.size() == 1 && !types.contains("string")) {
      return left;
    } else if (types.contains("auto") && hasLists) {
      throw new IngotException(
          "the dimension "
              + left.get("name")
              + " is multi-valued in one segment and of the type auto in another, and no type holds both as they are;"
              + " run a compact task with a dimensionsSpec");
    } else if (types.contains("auto")) {
      return merged.put(TYPE, "auto");
    } else if (types.equals(Set.of("float", "double"))) {
      return merged.put(TYPE, "double");
    }
    // Only text holds both a long beyond 2^53 and a fraction.
    merged
        .put(TYPE, "string")
        .put(
            "createBitmapIndex",
            left.path("createBitmapIndex").asBoolean(true)
                || right.path("createBitmapIndex").asBoolean(true));
    return hasLists ? merged.put(LISTS, "ARRAY") : merged;
  }
}
