package io.ingot.druid.read;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.ingot.core.DruidJson;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.schema.Schema;
import io.ingot.sink.targets.StoredSchema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.druid.java.util.common.granularity.Granularities;
import org.apache.druid.java.util.common.granularity.Granularity;
import org.apache.druid.query.OrderBy;
import org.apache.druid.query.aggregation.AggregatorFactory;
import org.apache.druid.segment.AggregateProjectionMetadata;
import org.apache.druid.segment.Metadata;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.column.ColumnCapabilities;
import org.apache.druid.segment.column.ColumnHolder;
import org.apache.druid.segment.column.ValueType;
import org.apache.druid.segment.nested.NestedCommonFormatColumn;
import org.apache.druid.segment.projections.AggregateProjectionSchema;

/** Works out from a segment's columns and metadata the schema that stores its rows unchanged. */
final class SegmentSchema {
  private SegmentSchema() {}

  static StoredSchema of(QueryableIndex index) {
    Metadata metadata =
        Objects.requireNonNullElse(
            index.getMetadata(), new Metadata(null, null, null, null, null, null, null));
    List<String> names = Lists.newArrayList(index.getAvailableDimensions());
    List<String> order = index.getOrdering().stream().map(OrderBy::getColumnName).toList();
    if (!order.isEmpty() && !order.get(0).equals(Schema.TIME_COLUMN)) {
      int before = order.indexOf(Schema.TIME_COLUMN);
      names.add(
          before < 0
              ? names.size()
              : (int) order.subList(0, before).stream().filter(names::contains).count(),
          Schema.TIME_COLUMN);
    }
    Map<String, ObjectNode> dimensions = new LinkedHashMap<>();
    names.forEach(
        name -> dimensions.put(name, dimension(name, requireNonNull(index.getColumnHolder(name)))));
    Map<String, ObjectNode> metrics = new LinkedHashMap<>();
    for (AggregatorFactory factory :
        Objects.requireNonNullElse(metadata.getAggregators(), new AggregatorFactory[0])) {
      if (!dimensions.containsKey(factory.getName())) {
        metrics.put(
            factory.getName(), DruidJson.mapper().valueToTree(factory.getCombiningFactory()));
      }
    }
    Set<String> others = new TreeSet<>(index.getColumnNames());
    others.removeIf(name -> dimensions.containsKey(name) || metrics.containsKey(name));
    Map<String, ObjectNode> projections = new LinkedHashMap<>();
    for (AggregateProjectionMetadata stored :
        Objects.requireNonNullElse(
            metadata.getProjections(), List.<AggregateProjectionMetadata>of())) {
      projections.put(stored.getSchema().getName(), projection(stored.getSchema(), index));
    }
    return new StoredSchema(
        dimensions,
        metrics,
        others,
        queryGranularity(metadata, index),
        Boolean.TRUE.equals(metadata.isRollup()),
        projections);
  }

  /** Where its buckets begin before the segment does, truncating again could move rows. */
  private static Granularity queryGranularity(Metadata metadata, QueryableIndex index) {
    Granularity stated = metadata.getQueryGranularity();
    long start = index.getDataInterval().getStartMillis();
    return stated != null && stated.bucketStart(start) == start ? stated : Granularities.NONE;
  }

  private static ObjectNode dimension(String name, ColumnHolder column) {
    ColumnCapabilities stored = column.getCapabilities();
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("name", name);
    if (column.getColumnFormat() instanceof NestedCommonFormatColumn.Format
        || "json".equals(stored.getComplexTypeName())) {
      return json.put("type", "auto");
    } else if (stored.isNumeric()) {
      return json.put("type", typeName(stored.asTypeString()));
    } else if (!stored.is(ValueType.STRING)) {
      throw new IngotException(
          "the dimension "
              + Messages.quote(name)
              + " has the type "
              + stored.asTypeString()
              + ", which cannot be written");
    } else if (stored.hasSpatialIndexes()) {
      json.put("type", "spatial").putArray("dims").add(name);
      return json;
    }
    json.put("type", "string").put("createBitmapIndex", stored.hasBitmapIndexes());
    // Whatever order the lists were given, it stays.
    return stored.hasMultipleValues().isMaybeTrue()
        ? json.put("multiValueHandling", "ARRAY")
        : json;
  }

  private static ObjectNode projection(AggregateProjectionSchema stored, QueryableIndex index) {
    ObjectNode json =
        DruidJson.mapper()
            .<ObjectNode>valueToTree(stored)
            .retain("name", "filter", "virtualColumns", "aggregators");
    ArrayNode grouping = json.putArray("groupingColumns");
    QueryableIndex rows = requireNonNull(index.getProjectionQueryableIndex(stored.getName()));
    for (String name : stored.getGroupingColumns()) {
      ColumnHolder column =
          name.equals(stored.getTimeColumnName()) ? null : rows.getColumnHolder(name);
      grouping
          .addObject()
          .put("name", name)
          .put("type", column == null ? "long" : typeName(column.getCapabilities().asTypeString()));
    }
    return json;
  }

  private static String typeName(String stored) {
    return stored.toLowerCase(Locale.ROOT);
  }
}
