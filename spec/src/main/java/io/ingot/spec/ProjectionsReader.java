package io.ingot.spec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.DruidJson;
import io.ingot.core.Messages;
import io.ingot.core.Nearest;
import io.ingot.core.field.Lookups;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Derivation;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Metric;
import io.ingot.core.schema.Schema;
import io.ingot.core.spec.SpecNode;
import io.ingot.core.time.Bucketing;
import io.ingot.sink.targets.Projection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.druid.data.input.impl.AggregateProjectionSpec;
import org.apache.druid.java.util.common.granularity.Granularities;
import org.apache.druid.java.util.common.granularity.Granularity;
import org.apache.druid.query.aggregation.AggregatorFactory;
import org.apache.druid.segment.VirtualColumn;

/** Reads {@code dataSchema.projections}. */
final class ProjectionsReader {
  private final Schema base;
  private final Map<String, String> expressions = new HashMap<>();

  private ProjectionsReader(Schema base) {
    this.base = base;
  }

  static List<Projection> read(SpecNode list, Schema base, Bucketing bucketing) {
    Map<String, Projection> byName = new LinkedHashMap<>();
    Set<String> parts = new HashSet<>();
    base.dimensions().forEach(dimension -> parts.add(dimension.name()));
    base.metrics().forEach(metric -> parts.add(metric.name()));
    for (SpecNode node : list.list()) {
      Projection projection = new ProjectionsReader(base).projection(node, bucketing);
      if (byName.put(projection.name(), projection) != null) {
        throw node.error(
            "is named " + Messages.quote(projection.name()) + ", and so is another projection");
      }
      for (String part : projection.partNames()) {
        if (!parts.add(part)) {
          throw node.error(
              "has a column that is stored as "
                  + Messages.quote(part)
                  + ", and so is another; rename one");
        }
      }
    }
    return List.copyOf(byName.values());
  }

  private Projection projection(SpecNode node, Bucketing bucketing) {
    node.get("type").choice("aggregate", List.of("aggregate"));
    if (node.get("filter").exists()) {
      throw node.get("filter")
          .error("is not supported: Druid 33 would take the filtered rows for all");
    }
    String name = SchemaReader.columnName(node, node.require("name").text());
    node.get("virtualColumns").list().forEach(this::addVirtualColumn);
    Schema own = SchemaReader.ofProjection(node.get("groupingColumns"), node.get("aggregators"));
    own.dimensions().forEach(dimension -> checkGrouping(node.get("groupingColumns"), dimension));
    Map<String, String> merged = new HashMap<>();
    List<Metric> metrics =
        own.metrics().stream()
            .map(metric -> metric(node.get("aggregators"), metric, merged))
            .toList();
    String json = node.json().<ObjectNode>deepCopy().put("type", "aggregate").toString();
    AggregateProjectionSpec spec =
        node.checked(() -> DruidJson.read(json, AggregateProjectionSpec.class));
    String time = spec.toMetadataSchema().getTimeColumnName();
    VirtualColumn floor = time == null ? null : spec.getVirtualColumns().getVirtualColumn(time);
    if (floor != null
        && (bucketing.segmentGranularity() == null
            || !ViewsReader.isMadeOf(
                DruidJson.read(bucketing.segmentGranularity(), Granularity.class),
                requireNonNull(Granularities.fromVirtualColumn(floor))))) {
      throw node.error(
          "floors the time to buckets that do not lie inside the segments; use a view for that");
    }
    Schema schema = SchemaReader.rolledUp(own.dimensions(), metrics);
    return new Projection(name, json, new Derivation(schema, expressions, merged));
  }

  private void addVirtualColumn(SpecNode column) {
    column.get("type").choice("expression", List.of("expression"));
    column.ignore("outputType");
    String name = column.require("name").text();
    SpecNode source = column.require("expression");
    source
        .checked(() -> Lookups.NONE.expression(source.text()))
        .analyzeInputs()
        .getRequiredBindings()
        .forEach(input -> checkReadable(source, input));
    if (base.indexOf(name) >= 0
        || name.equals(Schema.TIME_COLUMN)
        || expressions.put(name, source.text()) != null) {
      throw column.error("is named " + Messages.quote(name) + ", and so is another column");
    }
  }

  private void checkReadable(SpecNode reader, String column) {
    if (!column.equals(Schema.TIME_COLUMN)
        && !expressions.containsKey(column)
        && base.indexOf(column) < 0) {
      throw reader.error(
          "reads "
              + Messages.quote(column)
              + ", which is not a listed dimension"
              + Nearest.hint(
                  "dimension", column, base.dimensions().stream().map(Dimension::name).toList()));
    }
  }

  private void checkGrouping(SpecNode list, Dimension dimension) {
    checkReadable(list, dimension.name());
    ColumnType inBase =
        base.indexOf(dimension.name()) >= 0
            ? base.dimension(dimension.name()).type()
            : dimension.name().equals(Schema.TIME_COLUMN) ? ColumnType.LONG : dimension.type();
    if (inBase == ColumnType.AUTO || inBase != dimension.type()) {
      throw list.error(
          "has "
              + Messages.quote(dimension.name())
              + ", whose type "
              + (inBase == ColumnType.AUTO
                  ? "auto is not supported in a projection"
                  : "must be " + inBase.name().toLowerCase(Locale.ROOT)));
    }
  }

  /**
   * One that merges a base metric takes that metric's states, so it has the base's aggregator under
   * its own name.
   */
  private Metric metric(SpecNode list, Metric metric, Map<String, String> merged) {
    AggregatorFactory factory = metric.factory();
    for (Metric candidate : base.metrics()) {
      if (factory.withName(candidate.name()).equals(candidate.factory().getCombiningFactory())) {
        merged.put(metric.name(), candidate.name());
        return new Metric(metric.name(), candidate.json(), candidate.dictionary());
      }
    }
    // A tuple sketch reads more fields than Druid says.
    Set<String> inputs = new LinkedHashSet<>(factory.requiredFields());
    DruidJson.read(metric.json(), JsonNode.class)
        .findPath("metricColumns")
        .forEach(name -> inputs.add(name.asText()));
    for (String input : inputs) {
      for (Metric candidate : base.metrics()) {
        if (candidate.name().equals(input) && base.indexOf(input) < 0) {
          JsonNode merger =
              DruidJson.mapper().valueToTree(candidate.factory().getCombiningFactory());
          throw list.error("can read the metric " + Messages.quote(input) + " only with " + merger);
        }
      }
      checkReadable(list, input);
    }
    if (metric.dictionary() != null) {
      throw list.error("can merge a unique metric of the base, but cannot start one");
    }
    return metric;
  }
}
