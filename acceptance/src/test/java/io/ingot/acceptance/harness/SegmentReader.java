package io.ingot.acceptance.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.DruidJson;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.druid.data.input.MapBasedInputRow;
import org.apache.druid.data.input.StringTuple;
import org.apache.druid.guice.BuiltInTypesModule;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.query.aggregation.AggregatorFactory;
import org.apache.druid.segment.IndexIO;
import org.apache.druid.segment.Metadata;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.column.ColumnConfig;
import org.apache.druid.timeline.DataSegment;
import org.apache.druid.timeline.SegmentTimeline;
import org.apache.druid.timeline.partition.DimensionRangeShardSpec;
import org.apache.druid.timeline.partition.HashBasedNumberedShardSpec;
import org.apache.druid.timeline.partition.HashPartitioner;
import org.apache.druid.utils.CompressionUtils;

/** Opens segments with Druid's own reader, and checks all that Druid relies on. */
public final class SegmentReader {
  private static final ObjectMapper JSON = DruidJson.mapper();

  static {
    BuiltInTypesModule.registerHandlersAndSerde();
  }

  private SegmentReader() {}

  /** Every segment with a descriptor below a folder, by interval and partition. */
  public static List<Segment> readAll(Path folder) throws IOException {
    Map<DataSegment, Path> descriptors = new TreeMap<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(path -> path.endsWith("descriptor.json")).toList()) {
        assertThat(descriptors.put(JSON.readValue(file.toFile(), DataSegment.class), file))
            .as("a second descriptor for one id")
            .isNull();
      }
    }
    List<Segment> segments = new ArrayList<>();
    for (Map.Entry<DataSegment, Path> entry : descriptors.entrySet()) {
      DataSegment segment = entry.getKey();
      SegmentTimeline ownVersion =
          SegmentTimeline.forSegments(
              descriptors.keySet().stream()
                  .filter(
                      other ->
                          other.getVersion().equals(segment.getVersion())
                              && other.getInterval().equals(segment.getInterval()))
                  .toList());
      assertThat(ownVersion.lookup(segment.getInterval()))
          .as("Druid serves only complete sets of shards")
          .isNotEmpty();
      JsonNode descriptor = Json.parse(Files.readString(entry.getValue()));
      assertThat(descriptor.path("identifier").asText()).isEqualTo(segment.getId().toString());
      if (!segment.isTombstone()) {
        segments.add(read(segment, descriptor, entry.getValue().resolveSibling("index.zip")));
      }
    }
    return segments;
  }

  /** The segments that some descriptors on local disk describe. */
  public static List<Segment> readEach(List<String> descriptors) throws IOException {
    List<Segment> segments = new ArrayList<>();
    for (String descriptor : descriptors) {
      DataSegment segment = JSON.readValue(descriptor, DataSegment.class);
      segments.add(
          read(
              segment,
              Json.parse(descriptor),
              Path.of(segment.getLoadSpec().get("path").toString())));
    }
    return segments;
  }

  private static Segment read(DataSegment segment, JsonNode descriptor, Path zip)
      throws IOException {
    Path unzipped = Files.createTempDirectory("segment");
    try (InputStream in = Files.newInputStream(zip)) {
      assertThat(CompressionUtils.unzip(in, unzipped.toFile()).size()).isEqualTo(segment.getSize());
      try (QueryableIndex index =
          new IndexIO(JSON, ColumnConfig.DEFAULT).loadIndex(unzipped.toFile())) {
        return read(segment, descriptor, index);
      }
    } finally {
      Location.of(unzipped).delete();
    }
  }

  private static Segment read(DataSegment segment, JsonNode descriptor, QueryableIndex index)
      throws IOException {
    List<String> dimensions = new ArrayList<>();
    index.getAvailableDimensions().forEach(dimensions::add);
    assertThat(segment.getDimensions()).isEqualTo(dimensions);
    assertThat(index.getColumnNames())
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(dimensions.stream(), segment.getMetrics().stream()).toList());
    Map<String, ColumnReader> columns = new LinkedHashMap<>();
    for (String name :
        Stream.of(List.of("__time"), dimensions, segment.getMetrics())
            .flatMap(List::stream)
            .toList()) {
      columns.put(name, new ColumnReader(index, name));
    }
    List<ObjectNode> rows = new ArrayList<>();
    List<Object> previous = null;
    for (int number = 0; number < index.getNumRows(); number++) {
      Map<String, Object> row = new LinkedHashMap<>();
      for (Map.Entry<String, ColumnReader> column : columns.entrySet()) {
        row.put(column.getKey(), column.getValue().values.get(number));
      }
      List<Object> key = new ArrayList<>(row.values()).subList(0, index.getOrdering().size());
      assertThat(previous == null ? -1 : compare(previous, key))
          .as("order of %s", row)
          .isLessThan(index.getMetadata().isRollup() && key.size() > dimensions.size() ? 0 : 1);
      previous = key;
      long time = (Long) row.get("__time");
      assertThat(segment.getInterval().contains(time) && index.getDataInterval().contains(time))
          .as("interval of %s", row)
          .isTrue();
      if (key.size() > dimensions.size()) {
        checkShard(segment, index.getMetadata(), new MapBasedInputRow(time, dimensions, row));
      }
      rows.add(((ObjectNode) Json.of(row)).put("__time", DateTimes.utc(time).toString()));
    }
    assertThat(rows).isNotEmpty();
    ObjectNode header = header(segment, index);
    dimensions.forEach(name -> header.withArray("dimensions").add(columns.get(name).description));
    segment.getMetrics().stream()
        .sorted()
        .forEach(name -> header.withArray("metrics").add(columns.get(name).description));
    return new Segment(header, rows, descriptor);
  }

  private static ObjectNode header(DataSegment segment, QueryableIndex index) {
    Metadata metadata = index.getMetadata();
    return (ObjectNode)
        Json.of(
            JSON.createObjectNode()
                .put("dataSource", segment.getDataSource())
                .put("interval", segment.getInterval().toString())
                .put("rows", index.getNumRows())
                .put("binaryVersion", segment.getBinaryVersion())
                .put(
                    "bitmaps",
                    index
                            .getBitmapFactoryForDimensions()
                            .getClass()
                            .getSimpleName()
                            .startsWith("Concise")
                        ? "concise"
                        : "roaring")
                .put("rollup", metadata.isRollup())
                .putPOJO("shardSpec", segment.getShardSpec())
                .putPOJO("descriptorDimensions", segment.getDimensions())
                .putPOJO("descriptorMetrics", segment.getMetrics())
                .putPOJO("queryGranularity", metadata.getQueryGranularity())
                .putPOJO("timestampSpec", metadata.getTimestampSpec())
                .putPOJO(
                    "aggregators",
                    Stream.of(metadata.getAggregators())
                        .sorted(Comparator.comparing(AggregatorFactory::getName))
                        .toArray(AggregatorFactory[]::new)));
  }

  private static void checkShard(DataSegment segment, Metadata metadata, MapBasedInputRow row)
      throws IOException {
    if (segment.getShardSpec() instanceof HashBasedNumberedShardSpec hashed) {
      // Druid 33's indexer hashed a null inside a list as text.
      Map<String, Object> event = new HashMap<>(row.getEvent());
      event.replaceAll(
          (name, value) ->
              value instanceof List<?> list ? list.stream().map(String::valueOf).toList() : value);
      long time = metadata.getQueryGranularity().bucketStart(row.getTimestampFromEpoch());
      List<Object> key =
          HashPartitioner.extractKeys(
              hashed.getPartitionDimensions(),
              time,
              new MapBasedInputRow(time, row.getDimensions(), event));
      assertThat(
              hashed
                  .getPartitionFunction()
                  .hash(JSON.writeValueAsBytes(key), hashed.getNumBuckets()))
          .as("bucket of %s", key)
          .isEqualTo(hashed.getBucketId());
    } else if (segment.getShardSpec() instanceof DimensionRangeShardSpec range) {
      StringTuple key =
          StringTuple.create(
              range.getDimensions().stream()
                  .map(name -> Objects.toString(row.getRaw(name), null))
                  .toArray(String[]::new));
      assertThat(range.getStartTuple() == null || key.compareTo(range.getStartTuple()) >= 0)
          .as("%s in %s", key, range)
          .isTrue();
      assertThat(range.getEndTuple() == null || key.compareTo(range.getEndTuple()) < 0)
          .as("%s in %s", key, range)
          .isTrue();
    }
  }

  /** Null first, numbers as numbers, and text as lists of one. */
  @SuppressWarnings("unchecked")
  private static int compare(Object left, Object right) {
    if (left instanceof List || right instanceof List) {
      return Arrays.compare(elements(left), elements(right), SegmentReader::compare);
    }
    return left == null || right == null
        ? Boolean.compare(left != null, right != null)
        : ((Comparable<Object>) left).compareTo(right);
  }

  private static Object[] elements(Object value) {
    return value instanceof List<?> list ? list.toArray() : new Object[] {value};
  }
}
