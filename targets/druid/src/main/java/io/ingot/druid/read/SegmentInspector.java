package io.ingot.druid.read;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.field.StoredSketch;
import io.ingot.core.schema.Schema;
import io.ingot.druid.publish.Descriptors;
import io.ingot.druid.publish.Replacement;
import io.ingot.druid.publish.Tombstones;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.SegmentPaths;
import io.ingot.sink.targets.FileSummary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.druid.collections.SerializablePair;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.query.aggregation.AggregatorFactory;
import org.jspecify.annotations.Nullable;

/** Describes the segments below a folder. */
public final class SegmentInspector {
  private SegmentInspector() {}

  public static List<FileSummary> inspect(Location root, int rows, Path temporary)
      throws IOException {
    List<Location> zips = root.find(Descriptors.ZIP::equals);
    Map<String, List<JsonNode>> byDataSource = new TreeMap<>();
    List<FileSummary> summaries = new ArrayList<>();
    // Ingot's own files count only once they have a descriptor. Druid writes none.
    for (Location zip : zips) {
      Location file = zip.parent().child(Descriptors.DESCRIPTOR);
      if (file.entry() != null) {
        JsonNode descriptor = Descriptors.readBesideZip(file);
        byDataSource
            .computeIfAbsent(descriptor.path("dataSource").asText(), name -> new ArrayList<>())
            .add(descriptor);
      } else if (zip.equals(root) || !SegmentPaths.isIntervalFolder(zip.parent().parent().name())) {
        summaries.add(summarize(root.name(), zip, null, false, rows, temporary));
      }
    }
    for (Location file : root.find(Tombstones::isFile)) {
      JsonNode tombstone = Tombstones.read(file);
      byDataSource
          .computeIfAbsent(tombstone.path("dataSource").asText(), name -> new ArrayList<>())
          .add(tombstone);
    }
    for (Location version : root.find("version.bin"::equals)) {
      summaries.add(summarize(root.name(), version.parent(), null, false, rows, temporary));
    }
    for (Map.Entry<String, List<JsonNode>> dataSource : byDataSource.entrySet()) {
      Set<JsonNode> visible =
          new HashSet<>(Replacement.visible(dataSource.getValue(), List.of(Intervals.ETERNITY)));
      dataSource.getValue().removeIf(Descriptors::isTombstone);
      int left = rows;
      dataSource
          .getValue()
          .sort(
              Comparator.comparing((JsonNode segment) -> segment.path("interval").asText())
                  .thenComparingInt(Descriptors::partition));
      for (JsonNode segment : dataSource.getValue()) {
        boolean hidden = !visible.contains(segment);
        FileSummary summary =
            summarize(
                dataSource.getKey(),
                Location.of(Descriptors.file(segment)),
                segment,
                hidden,
                hidden ? 0 : left,
                temporary);
        left -= summary.firstRows().size();
        summaries.add(summary);
      }
    }
    summaries.sort(FileSummary.ORDER);
    return summaries;
  }

  private static FileSummary summarize(
      String table,
      Location file,
      @Nullable JsonNode descriptor,
      boolean hidden,
      int rows,
      Path temporary)
      throws IOException {
    try (OpenSegment segment = OpenSegment.open(file, temporary)) {
      Map<String, Long> bytes = segment.bytesByColumn();
      List<String> names =
          Stream.concat(Stream.of(Schema.TIME_COLUMN), segment.columns().stream()).toList();
      List<FileSummary.Column> columns = new ArrayList<>();
      for (String name : names) {

        columns.add(
            new FileSummary.Column(
                name,
                segment.typeOf(name),
                bytes.getOrDefault(name, 0L),
                segment.cardinality(name),
                segment.distinctValues(name)));
      }
      Location.Entry stored = requireNonNull(file.entry());
      return new FileSummary(
          table,
          (descriptor == null ? segment.interval() : Descriptors.interval(descriptor)).toString(),
          descriptor == null ? "" : Descriptors.version(descriptor),
          descriptor == null ? 0 : Descriptors.partition(descriptor),
          file.toString(),
          hidden,
          segment.rows(),
          stored.isFolder()
              ? file.list().stream().mapToLong(Location.Entry::bytes).sum()
              : stored.bytes(),
          columns,
          firstRows(segment, names, rows));
    }
  }

  private static List<Map<String, @Nullable Object>> firstRows(
      OpenSegment segment, List<String> names, int count) {
    List<Map<String, @Nullable Object>> rows = new ArrayList<>();
    if (count > 0) {
      segment.scan(
          Intervals.ETERNITY,
          null,
          columns -> {
            List<Supplier<@Nullable Object>> readers = names.stream().map(columns).toList();
            return () -> {
              Map<String, @Nullable Object> row = new LinkedHashMap<>();
              for (int i = 0; i < names.size(); i++) {
                row.put(names.get(i), shown(segment, names.get(i), readers.get(i).get()));
              }
              rows.add(row);
              return rows.size() < count;
            };
          });
    }
    return rows;
  }

  /** As a query would show it. */
  private static @Nullable Object shown(
      OpenSegment segment, String column, @Nullable Object value) {
    if (value instanceof StoredSketch sketch) {
      AggregatorFactory factory = segment.aggregator(column);
      return sketch.bytes().length == 0
          ? null
          : factory == null
              ? sketch.toString()
              : factory.finalizeComputation(factory.deserialize(sketch.bytes()));
    }
    return value instanceof SerializablePair<?, ?> pair
        ? pair.rhs
        : column.equals(Schema.TIME_COLUMN)
            ? DateTimes.utc((Long) requireNonNull(value)).toString()
            : value;
  }
}
