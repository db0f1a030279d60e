package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.DruidJson;
import io.ingot.core.commit.SegmentFile;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.partition.RangeKey;
import io.ingot.core.partition.Shard;
import io.ingot.core.schema.Metric;
import io.ingot.druid.DruidSettings;
import io.ingot.druid.format.SegmentFormat;
import io.ingot.sink.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/** Describes files to Druid, in the JSON of its {@code DataSegment}. */
public record Descriptors(DruidSettings settings) {

  /** What a descriptor needs to know about a file's contents, for {@link SegmentFile#details}. */
  public static String details(List<String> dimensions, long unzippedBytes) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("dimensions", String.join(",", dimensions))
        .put("size", unzippedBytes)
        .toString();
  }

  /**
   * Describes the files of one window. They are numbered without gaps, or Druid would hide them
   * all.
   */
  public List<ObjectNode> of(List<SegmentFile> files, String version) {
    List<ObjectNode> descriptors = new ArrayList<>();
    for (SegmentFile file : files) {
      int number = descriptors.size();
      JsonNode details = DruidJson.read(file.details(), JsonNode.class);
      Interval interval = file.shard().window().interval();
      ObjectNode descriptor =
          JsonNodeFactory.instance
              .objectNode()
              .put("dataSource", settings.dataSource())
              .put("interval", interval.toString())
              .put("version", version);
      descriptor
          .putObject("loadSpec")
          .put("type", "local")
          .put("path", new Location(file.uri()).toString());
      descriptor.put("dimensions", details.path("dimensions").asText());
      descriptor.put(
          "metrics",
          settings.schema().metrics().stream().map(Metric::name).collect(Collectors.joining(",")));
      descriptor.set("shardSpec", shardSpec(file.shard(), number, files.size()));
      descriptor
          .put("binaryVersion", SegmentFormat.VERSION)
          .put("size", details.path("size").asLong());
      descriptor.put(
          "identifier",
          settings.dataSource()
              + "_"
              + interval.getStart()
              + "_"
              + interval.getEnd()
              + "_"
              + version
              + (number == 0 ? "" : "_" + number));
      descriptors.add(descriptor);
    }
    return descriptors;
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
    return spec.put("partitionNum", number).put("numCorePartitions", -1);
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
