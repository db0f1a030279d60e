package io.ingot.job.spec;

import com.fasterxml.jackson.databind.JsonNode;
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
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.druid.query.aggregation.AggregatorFactory;

/** Reads {@code dimensionsSpec} and {@code metricsSpec}. */
final class SchemaReader {
  private static final List<String> DIMENSION_TYPES =
      List.of("string", "long", "float", "double", "auto", "json");
  private static final List<String> CASTS =
      Stream.of("STRING", "LONG", "FLOAT", "DOUBLE")
          .flatMap(type -> Stream.of(type, "ARRAY<" + type + ">"))
          .toList();
  private static final List<String> LIST_ORDERS =
      Arrays.stream(Dimension.ListOrder.values()).map(Enum::name).toList();

  private static final int MOST_IN_DICTIONARY_NAME = 200;

  private final Set<String> names = new HashSet<>();
  private final Set<String> notDiscovered = new HashSet<>();

  private final String dataSource;

  private SchemaReader(String dataSource) {
    this.dataSource = dataSource;
  }

  /** A projection may group by the time. */
  static Schema ofProjection(SpecNode groupingColumns, SpecNode aggregators) {
    SchemaReader reader = new SchemaReader("");
    return new Schema(
        groupingColumns.list().stream().map(reader::dimension).toList(),
        false,
        ColumnType.STRING,
        Set.of(),
        aggregators.list().stream().map(reader::metric).toList(),
        true);
  }

  static Schema read(
      String dataSource,
      SpecNode dimensionsSpec,
      SpecNode metricsSpec,
      TimeColumn time,
      boolean rollup) {
    return new SchemaReader(dataSource).schema(dimensionsSpec, metricsSpec, time, rollup);
  }

  private Schema schema(SpecNode spec, SpecNode metricsSpec, TimeColumn time, boolean rollup) {
    names.add(Schema.TIME_COLUMN);
    if (!spec.get("spatialDimensions").list().isEmpty()) {
      throw spec.get("spatialDimensions").error("is not supported");
    }
    if (!spec.get("forceSegmentSortByTime").flag(true)) {
      throw spec.get("forceSegmentSortByTime")
          .error("must be true: segments are always sorted by time first");
    }
    List<Dimension> dimensions =
        spec.get("dimensions").list().stream().map(this::dimension).toList();
    List<Metric> metrics = metricsSpec.list().stream().map(this::metric).toList();
    if (!rollup && metrics.stream().anyMatch(metric -> metric.dictionary() != null)) {
      throw metricsSpec.error("has a unique metric, which needs rollup");
    }
    notDiscovered.addAll(spec.get("dimensionExclusions").texts());
    notDiscovered.addAll(List.of(time.column(), Schema.TIME_COLUMN));
    boolean typed = spec.get("useSchemaDiscovery").flag(false);
    boolean discover =
        spec.get("includeAllDimensions").flag(false) || typed || dimensions.isEmpty();
    if (dimensions.isEmpty() && spec.json().has("dimension")) {
      spec.warn(
          "has \"dimension\" but no \"dimensions\": EVERY input field becomes a dimension, which is probably not what was meant");
    }
    return new Schema(
        dimensions,
        discover,
        typed ? ColumnType.AUTO : ColumnType.STRING,
        notDiscovered,
        metrics,
        rollup);
  }

  private Dimension dimension(SpecNode node) {
    if (!node.json().isObject()) {
      return Dimension.of(claim(node, node.text()), ColumnType.STRING);
    }
    String name = claim(node, node.require("name").text());
    ColumnType type =
        ColumnType.valueOf(
            node.get("type")
                .choice("string", DIMENSION_TYPES)
                .replace("json", "auto")
                .toUpperCase(Locale.ROOT));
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
    JsonNode inner = node.json();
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
    AggregatorFactory factory = DruidParts.read(node, AggregatorFactory.class);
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
        && (dictionary.isEmpty() || dictionary.length() > MOST_IN_DICTIONARY_NAME)) {
      throw node.error(
          "needs a \"dictionary\" whose name has 1 to " + MOST_IN_DICTIONARY_NAME + " characters");
    }
    return new Metric(claim(node, factory.getName()), node.json().toString(), dictionary);
  }

  private String claim(SpecNode node, String name) {
    if (!Schema.isColumnName(name)) {
      throw node.error("is named " + Messages.quote(name) + ", but " + Schema.NAME_RULE);
    }
    if (!names.add(name)) {
      throw node.error("is named " + Messages.quote(name) + ", and so is another column");
    }
    return name;
  }
}
