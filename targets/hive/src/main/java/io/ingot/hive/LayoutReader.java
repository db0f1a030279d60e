package io.ingot.hive;

import static java.util.Objects.requireNonNull;

import io.ingot.core.DruidJson;
import io.ingot.core.Messages;
import io.ingot.core.Nearest;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Schema;
import io.ingot.core.spec.SpecNode;
import io.ingot.sink.targets.TableSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.druid.java.util.common.granularity.Granularities;
import org.apache.druid.java.util.common.granularity.Granularity;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.jspecify.annotations.Nullable;

/**
 * Works a table's layout out from the spec and the metastore. Either may leave a part to the other,
 * but they must not disagree.
 */
final class LayoutReader {
  private static final int MAX_BUCKETS = Partitioning.MAX_SHARDS;

  private final TableSpec spec;
  private final SpecNode block;
  private final @Nullable Table stored;
  private final Map<String, ColumnType> types;

  /** The spec's columns by their names in Hive, which are in lower case. */
  private final Map<String, String> sources = new LinkedHashMap<>();

  LayoutReader(TableSpec spec, SpecNode block, @Nullable Table stored) {
    this.spec = spec;
    this.block = block;
    this.stored = stored;
    types = spec.columns(block, Set.of("thetaSketch", "HLLSketch"));
    String time = block.get("timeColumn").text(spec.time().column());
    for (String source : types.keySet()) {
      String name = checkName(source.equals(Schema.TIME_COLUMN) ? time : source);
      if (sources.put(name, source) != null) {
        throw block.error(
            "would have two columns named "
                + Messages.quote(name)
                + "; rename one, or give the time another name with timeColumn");
      }
    }
  }

  private String checkName(String name) {
    if (!name.matches("\\w+")) {
      throw block.error(
          "cannot have a column named "
              + Messages.quote(name)
              + ": a name in Hive is letters, digits and underscores");
    }
    return name.toLowerCase(Locale.ROOT);
  }

  HiveLayout read() {
    if (stored != null) {
      checkStorage(stored);
    }
    List<HiveLayout.PartitionKey> partitionKeys = partitionKeys();
    List<HiveLayout.Column> columns = columns(partitionKeys);
    StorageDescriptor storage = stored == null ? null : stored.getSd();
    List<HiveLayout.Column> bucketKeys =
        agreed(
                "clusteredBy",
                node -> lowerCase(node.texts()),
                storage == null ? null : storage.getBucketCols())
            .stream()
            .map(name -> column(columns, name))
            .toList();
    for (HiveLayout.Column key : bucketKeys) {
      if (!key.type().canBeHashed()
          || (spec.schema().indexOf(key.source()) < 0
              && !key.source().equals(Schema.TIME_COLUMN))) {
        throw block.error(
            "cannot be clustered by "
                + Messages.quote(key.name())
                + ": a key is a dimension of a whole, floating-point, boolean, date or string type");
      }
    }
    int buckets =
        agreed(
            "buckets",
            node -> node.number(0, 1, MAX_BUCKETS),
            storage == null ? null : Math.max(0, storage.getNumBuckets()));
    if ((buckets == 0) != bucketKeys.isEmpty() || buckets > MAX_BUCKETS) {
      throw block.error(
          "needs both clusteredBy and buckets, or neither, and at most "
              + Messages.number(MAX_BUCKETS)
              + " buckets");
    }
    String version =
        agreed(
            "bucketingVersion",
            node -> node.text("2"),
            stored == null ? null : stored.getParameters().getOrDefault("bucketing_version", "1"));
    if (!version.matches("[12]")) {
      throw block.error(
          "has bucketing_version " + Messages.quote(version) + ", and only 1 and 2 are known");
    }
    List<String> order =
        agreed(
            "sortedBy",
            node ->
                lowerCase(node.texts()).stream()
                    .map(key -> key.strip().replaceAll("\\s+", " "))
                    .map(key -> key.matches(".* (asc|desc)") ? key : key + " asc")
                    .toList(),
            storage == null
                ? null
                : storage.getSortCols().stream()
                    .map(key -> key.getCol() + (key.getOrder() == 1 ? " asc" : " desc"))
                    .toList());
    List<HiveLayout.SortKey> sortKeys =
        order.stream()
            .map(
                key ->
                    new HiveLayout.SortKey(
                        column(columns, key.replaceAll(" \\w+$", "")), key.endsWith(" asc")))
            .toList();
    if (sortKeys.stream()
            .anyMatch(
                key ->
                    key.column().type() == HiveType.STRING_ARRAY
                        || key.column().type() == HiveType.BINARY)
        || (!sortKeys.isEmpty() && buckets == 0)) {
      throw block.error("can be sorted only inside buckets, and not by an array or a sketch");
    }
    return new HiveLayout(
        columns, partitionKeys, bucketKeys, buckets, Integer.parseInt(version), sortKeys);
  }

  private void checkStorage(Table table) {
    if (!Metastore.ORC_INPUT.equals(table.getSd().getInputFormat())) {
      throw block.error("is not stored as ORC in the metastore");
    } else if (Boolean.parseBoolean(table.getParameters().get("transactional"))
        || !table.getTableType().equals(Metastore.EXTERNAL)) {
      throw block.error(
          "must be an external table that is not transactional, as its partitions are moved to new folders");
    }
  }

  private <T> T agreed(String key, Function<SpecNode, T> reader, @Nullable T inMetastore) {
    SpecNode node = block.get(key);
    T inSpec = reader.apply(node);
    if (inMetastore != null && node.exists() && !inSpec.equals(inMetastore)) {
      throw node.error("is " + inSpec + ", but the metastore has " + inMetastore);
    }
    return inMetastore == null ? inSpec : inMetastore;
  }

  private static List<String> lowerCase(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  HiveLayout.Column column(List<HiveLayout.Column> columns, String name) {
    return columns.stream()
        .filter(column -> column.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                block.error(
                    "has no column "
                        + Messages.quote(name)
                        + " in its files"
                        + Nearest.hint(
                            "one", name, columns.stream().map(HiveLayout.Column::name).toList())));
  }

  private List<HiveLayout.Column> columns(List<HiveLayout.PartitionKey> partitionKeys) {
    Map<String, String> wanted = new LinkedHashMap<>();
    Map<String, String> declared = new HashMap<>();
    SpecNode node = block.get("columns");
    node.json()
        .fieldNames()
        .forEachRemaining(
            name -> declared.put(name.toLowerCase(Locale.ROOT), node.get(name).text()));
    sources.forEach(
        (name, source) ->
            wanted.put(
                name,
                source.equals(Schema.TIME_COLUMN)
                    ? "timestamp"
                    : HiveType.usualFor(requireNonNull(types.get(source))).toString()));
    partitionKeys.forEach(key -> wanted.remove(key.name()));
    Map<String, String> actual = new LinkedHashMap<>(stored == null ? wanted : Map.of());
    for (FieldSchema field : stored == null ? List.<FieldSchema>of() : stored.getSd().getCols()) {
      actual.put(field.getName(), field.getType());
    }
    if (!actual.keySet().equals(wanted.keySet())) {
      throw block.error(
          "has the columns "
              + actual.keySet()
              + " in the metastore, but the spec gives "
              + wanted.keySet());
    }
    declared.forEach(
        (name, type) -> {
          if (!actual.containsKey(name)
              || (!type.equalsIgnoreCase(actual.put(name, type)) && stored != null)) {
            throw node.error(
                "has " + Messages.quote(name) + " as " + type + ", which the table does not");
          }
        });
    List<HiveLayout.Column> columns = new ArrayList<>();
    actual.forEach((name, type) -> columns.add(typed(name, type)));
    return columns;
  }

  private HiveLayout.Column typed(String name, String hiveType) {
    String source = requireNonNull(sources.get(name));
    ColumnType own = requireNonNull(types.get(source));
    HiveType type = HiveType.named(hiveType).orElse(null);
    if (type == null || !type.takes(own)) {
      throw block.error(
          "cannot store the "
              + own.name().toLowerCase(Locale.ROOT)
              + " column "
              + Messages.quote(name)
              + " as "
              + hiveType);
    }
    return new HiveLayout.Column(name, type, source);
  }

  private List<HiveLayout.PartitionKey> partitionKeys() {
    Map<String, String> formats = new HashMap<>();
    List<String> names =
        agreed(
            "partitionedBy",
            list -> list.list().stream().map(key -> readKey(key, formats)).toList(),
            stored == null
                ? null
                : stored.getPartitionKeys().stream().map(FieldSchema::getName).toList());
    String json = spec.bucketing().segmentGranularity();
    if (json == null) {
      throw block.error("needs a uniform granularitySpec");
    }
    Granularity granularity = DruidJson.read(json, Granularity.class);
    List<HiveLayout.PartitionKey> keys = new ArrayList<>();
    for (String name : names) {
      boolean isDimension =
          spec.schema().indexOf(sources.getOrDefault(name, "")) >= 0 && !formats.containsKey(name);
      String source = isDimension ? requireNonNull(sources.get(name)) : Schema.TIME_COLUMN;
      if (!isDimension && !sources.getOrDefault(name, source).equals(source)) {
        throw block.error(
            "cannot be partitioned by "
                + Messages.quote(name)
                + " in this way, as the spec has another column of that name");
      }
      String type =
          stored != null
              ? stored.getPartitionKeys().get(keys.size()).getType()
              : HiveType.usualFor(
                      isDimension ? requireNonNull(types.get(source)) : ColumnType.STRING)
                  .toString();
      keys.add(
          new HiveLayout.PartitionKey(
              name,
              type,
              source,
              formats.getOrDefault(name, "yyyy-MM-dd"),
              granularity.getTimeZone().getID()));
    }
    List<HiveLayout.PartitionKey> ofTime =
        keys.stream().filter(HiveLayout.PartitionKey::isTime).toList();
    block.checked(() -> checkOnePerBucket(ofTime, granularity));
    return keys;
  }

  /** Returns a partition key's name, and notes its format if it has one. */
  private String readKey(SpecNode key, Map<String, String> formats) {
    if (!key.json().isObject()) {
      return checkName(key.text());
    }
    String name = checkName(key.require("name").text());
    formats.put(name, key.require("format").text());
    return name;
  }

  /**
   * Each segment bucket must be one partition and no other's, or a bucket would have several files
   * and rows would lie under the wrong day.
   */
  private boolean checkOnePerBucket(List<HiveLayout.PartitionKey> keys, Granularity granularity) {
    LongFunction<List<String>> valuesAt =
        time -> keys.stream().map(key -> key.valueAt(time)).toList();
    boolean fits = keys.isEmpty() == granularity.equals(Granularities.ALL);
    Set<List<String>> seen = new HashSet<>();
    for (int year = 2023; fits && !keys.isEmpty() && year < 2025; year++) {
      long start =
          granularity.bucketStart(new DateTime(year, 1, 1, 0, 0, DateTimeZone.UTC).getMillis());
      for (int i = 0;
          fits
              && i < 60
              && new DateTime(granularity.increment(start), DateTimeZone.UTC).getYear() <= year;
          i++, start = granularity.increment(start)) {
        fits =
            seen.add(valuesAt.apply(start))
                && valuesAt.apply(start).equals(valuesAt.apply(granularity.increment(start) - 1));
      }
    }
    if (!fits) {
      throw block.error(
          keys.isEmpty()
              ? "has no partition for the time, so segmentGranularity must be \"all\""
              : "must have one partition for each bucket of the segmentGranularity; give partitionedBy such as [{\"name\": \"dt\", \"format\": \"yyyy-MM-dd\"}] for days");
    }
    return true;
  }
}
