package io.ingot.druid;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.DruidJson;
import io.ingot.core.column.SortedShard;
import io.ingot.core.commit.Commit;
import io.ingot.core.commit.SegmentFile;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.partition.RangeKey;
import io.ingot.core.partition.Shard;
import io.ingot.core.schema.Metric;
import io.ingot.druid.record.StagedSegment;
import io.ingot.sink.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Describes finished files, for their commit record. */
record Staging(DruidSettings settings, Location folder) {

  /** What is known about a file only while it is built, for {@link SegmentFile#details}. */
  static String details(SortedShard rows, long unzippedBytes) {
    return JsonNodeFactory.instance
        .objectNode()
        .put(
            "dimensions",
            rows.dimensions().stream()
                .map(column -> column.dimension().name())
                .collect(Collectors.joining(",")))
        .put("size", unzippedBytes)
        .put("firstTime", rows.firstTime())
        .put("lastTime", rows.lastTime())
        .toString();
  }

  /** Each interval's files are numbered without gaps, or Druid would hide them all. */
  List<StagedSegment> segments(Commit commit) {
    String metrics =
        settings.schema().metrics().stream().map(Metric::name).collect(Collectors.joining(","));
    List<StagedSegment> segments = new ArrayList<>();
    commit
        .byWindow()
        .forEach(
            (window, files) -> {
              for (int number = 0; number < files.size(); number++) {
                SegmentFile file = files.get(number);
                JsonNode details = DruidJson.read(file.details(), JsonNode.class);
                segments.add(
                    new StagedSegment(
                        new Location(file.uri()).pathBelow(folder),
                        file.bytes(),
                        details.path("size").asLong(),
                        file.rows(),
                        window.interval().toString(),
                        details.path("firstTime").asLong(),
                        details.path("lastTime").asLong(),
                        details.path("dimensions").asText(),
                        metrics,
                        shardSpec(file.shard(), number, files.size())));
              }
            });
    return segments;
  }

  private ObjectNode shardSpec(Shard shard, int number, int count) {
    Partitioning partitioning = settings.partitioning();
    ObjectNode spec = JsonNodeFactory.instance.objectNode();
    if (settings.extendable()) {
      return spec.put("type", "numbered").put("partitionNum", number).put("partitions", count);
    }
    if (!partitioning.isRange()) {
      spec.put("type", "hashed")
          .put("partitionNum", number)
          .put("partitions", count)
          .put("bucketId", shard.index())
          .put("numBuckets", shard.count());
      partitioning.dimensions().forEach(spec.putArray("partitionDimensions")::add);
      return spec.put("partitionFunction", "murmur3_32_abs");
    }
    // Each boundary is the key of a real row, so no range is empty and the ranges always meet.
    boolean single = partitioning.kind() == Partitioning.Kind.SINGLE_DIM;
    if (single) {
      spec.put("type", "single").put("dimension", partitioning.dimensions().get(0));
    } else {
      partitioning.dimensions().forEach(spec.put("type", "range").putArray("dimensions")::add);
    }
    spec.set("start", boundary(shard.start(), single));
    spec.set("end", boundary(shard.end(), single));
    return spec.put("partitionNum", number).put("numCorePartitions", count);
  }

  private static JsonNode boundary(@Nullable RangeKey key, boolean single) {
    if (key == null) {
      return JsonNodeFactory.instance.nullNode();
    }
    ArrayNode values = JsonNodeFactory.instance.arrayNode();
    key.values().forEach(values::add);
    return single ? values.get(0) : values;
  }
}
