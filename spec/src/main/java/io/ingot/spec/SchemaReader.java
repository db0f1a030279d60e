package io.ingot.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Messages;
import io.ingot.core.Nearest;
import io.ingot.core.aggregate.Aggregators;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Metric;
import io.ingot.core.schema.Schema;
import io.ingot.core.spec.SpecNode;
import io.ingot.core.time.TimeColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.druid.query.aggregation.AggregatorFactory;

/** Reads {@code dimensionsSpec} and {@code metricsSpec}. */
final class SchemaReader {
  private static final List<String> CASTS =
      Stream.of("STRING", "LONG", "FLOAT", "DOUBLE")
          .flatMap(type -> Stream.of(type, "ARRAY<" + type + ">"))
          .toList();
  private static final List<String> LIST_ORDERS =
      Arrays.stream(Dimension.ListOrder.values()).map(Enum::name).toList();

  private static final int MAX_IN_DICTIONARY_NAME = 200;

  private final Set<String> names = new HashSet<>();
  private final Set<String> notDiscovered = new HashSet<>();

  private final DimensionTypes types = new DimensionTypes();
  private final String dataSource;

  SchemaReader(String dataSource) {
    this.dataSource = dataSource;
  }

  /** A projection may group by the time. */
  static Schema ofProjection(SpecNode groupingColumns, SpecNode aggregators) {
    SchemaReader reader = new SchemaReader("");
    List<Dimension> dimensions =
        groupingColumns.list().stream()
            .map(node -> isTime(node) ? reader.time(node) : reader.dimension(node))
            .toList();
    if (dimensions.stream().anyMatch(Dimension::isSpatial)) {
      throw groupingColumns.error("cannot have a spatial dimension; group by it as a string");
    }
    reader.types.warn(groupingColumns);
    return rolledUp(dimensions, aggregators.list().stream().map(reader::metric).toList());
  }

  /** The schema of a view or a projection, which lists all of its columns. */
  static Schema rolledUp(List<Dimension> dimensions, List<Metric> metrics) {
    return new Schema(dimensions, false, ColumnType.STRING, Set.of(), metrics, true);
  }

  Schema read(SpecNode spec, SpecNode metricsSpec, TimeColumn time, boolean rollup) {
    List<SpecNode> listed = spec.get("dimensions").list();
    if (listed.isEmpty() && spec.json().has("dimension")) {
      throw spec.error(
          "has \"dimension\" but no \"dimensions\", so every input field would become a dimension; rename the key, or remove it");
    }
    List<Dimension> dimensions = new ArrayList<>();
    boolean timeFirst = spec.get("forceSegmentSortByTime").flag(true);
    int timePosition = -1;
    for (SpecNode node : listed) {
      if (!isTime(node)) {
        dimensions.add(dimension(node));
      } else if (timeFirst && !dimensions.isEmpty()) {
        throw node.error("is __time, which must come first unless forceSegmentSortByTime is false");
      } else {
        time(node);
        timePosition = dimensions.size();
      }
    }
    for (SpecNode node : spec.get("spatialDimensions").list()) {
      dimensions.add(spatial(node, claim(node, node.require("dimName").text())));
    }
    types.warn(spec.get("dimensions"));
    List<Metric> metrics = metricsSpec.list().stream().map(this::metric).toList();
    if (!rollup && metrics.stream().anyMatch(metric -> metric.dictionary() != null)) {
      throw metricsSpec.error("has a unique metric, which needs rollup");
    }
    notDiscovered.addAll(spec.get("dimensionExclusions").texts());
    notDiscovered.addAll(List.of(time.column(), Schema.TIME_COLUMN));
    boolean typed = spec.get("useSchemaDiscovery").flag(false);
    boolean discover =
        spec.get("includeAllDimensions").flag(false)
            || typed
            || (listed.isEmpty() && dimensions.isEmpty());
    return new Schema(
        dimensions,
        discover,
        typed ? ColumnType.AUTO : ColumnType.STRING,
        notDiscovered,
        metrics,
        rollup,
        timePosition >= 0 ? timePosition : timeFirst ? 0 : dimensions.size(),
        Map.of());
  }

  private static boolean isTime(SpecNode node) {
    return (node.json().isObject() ? node.require("name") : node).text().equals(Schema.TIME_COLUMN);
  }

  private Dimension time(SpecNode node) {
    if (!node.json().isObject() || !node.get("type").text("").equals("long")) {
      throw node.error("must be written as {\"type\": \"long\", \"name\": \"__time\"}");
    }
    node.ignore("multiValueHandling", "createBitmapIndex");
    return Dimension.of(claimOnce(node, Schema.TIME_COLUMN), ColumnType.LONG);
  }

  private Dimension spatial(SpecNode node, String name) {
    node.ignore("multiValueHandling", "createBitmapIndex");
    List<String> coordinates = node.get("dims").texts();
    if (coordinates.size() > 2) {
      throw node.get("dims").error("names more than the two coordinates that Druid's index holds");
    }
    notDiscovered.addAll(coordinates);
    return Dimension.spatial(name, coordinates);
  }

  private Dimension dimension(SpecNode node) {
    if (!node.json().isObject()) {
      return Dimension.of(claim(node, node.text()), ColumnType.STRING);
    }
    String name = claim(node, node.require("name").text());
    if (node.get("type").text("").equals(DimensionTypes.SPATIAL)) {
      return spatial(node, name);
    }
    ColumnType type = types.of(name, node.get("type").text("string"));
    String castTo = null;
    if (type == ColumnType.AUTO) {
      node.ignore("formatVersion");
      SpecNode cast = node.get("castToType");
      castTo =
          cast.text("COMPLEX<json>").equals("COMPLEX<json>")
              ? null
              : cast.choice("", CASTS).replace("FLOAT", "DOUBLE");
    }
    Dimension.ListOrder order =
        Dimension.ListOrder.valueOf(
            node.get("multiValueHandling").choice("SORTED_ARRAY", LIST_ORDERS));
    return new Dimension(
        name,
        type,
        order,
        node.get("createBitmapIndex").flag(true) && type == ColumnType.STRING,
        castTo);
  }

  private Metric metric(SpecNode node) {
    JsonNode json = node.json().deepCopy();
    JsonNode inner = json;
    while (inner.path("type").asText().equals("filtered")) {
      inner = inner.path("aggregator");
    }
    String type = inner.path("type").asText();
    if (!Aggregators.types().contains(type)) {
      throw node.error(
          type.isEmpty()
              ? "has no aggregator type"
              : "uses the aggregator "
                  + Messages.quote(type)
                  + ", which is not supported"
                  + Nearest.hint("supported one", type, Aggregators.types()));
    }
    // Druid's Merge forms of these read the field of their own name, and would store nothing.
    if (type.matches("(Kll|quantiles).*Merge") && inner.hasNonNull("fieldName")) {
      ((ObjectNode) inner).put("type", type.replace("Merge", ""));
    }
    AggregatorFactory factory = DruidParts.read(node.with(json), AggregatorFactory.class);
    if (factory.getName() == null
        || node.checked(factory::requiredFields).stream().anyMatch(Objects::isNull)) {
      throw node.error("needs a name and a fieldName");
    }
    // Binding it to a row compiles its expressions and filters.
    node.checked(() -> Aggregators.reader(factory, new FieldRow(Field::new)));
    notDiscovered.addAll(factory.requiredFields());
    notDiscovered.add(factory.getName());
    String dictionary =
        type.equals("unique")
            ? Objects.requireNonNullElse(
                inner.path("dictionary").textValue(), dataSource + "." + factory.getName())
            : null;
    if (dictionary != null
        && (dictionary.isEmpty() || dictionary.length() > MAX_IN_DICTIONARY_NAME)) {
      throw node.error(
          "needs a \"dictionary\" whose name has 1 to " + MAX_IN_DICTIONARY_NAME + " characters");
    }
    return new Metric(claim(node, factory.getName()), json.toString(), dictionary);
  }

  static String columnName(SpecNode node, String name) {
    if (!Schema.isColumnName(name)) {
      throw node.error("is named " + Messages.quote(name) + ", but " + Schema.NAME_RULE);
    }
    return name;
  }

  private String claim(SpecNode node, String name) {
    return claimOnce(node, columnName(node, name));
  }

  private String claimOnce(SpecNode node, String name) {
    if (!names.add(name)) {
      throw node.error("is named " + Messages.quote(name) + ", and so is another column");
    }
    return name;
  }
}
