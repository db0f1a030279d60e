package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.IngotException;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.SegmentPaths;
import io.ingot.sink.commit.StagedFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * A segment whose file an undo copies.
 *
 * @param recorded what the log says of its file, or null if Ingot did not write it
 * @param shown the time for which it answers queries
 */
record SegmentCopy(JsonNode descriptor, @Nullable StagedFile recorded, Interval shown) {
  private static final String ORIGIN = "origin";
  private static final String CLIPPED = "clipped";

  /** The path of the first file of which a file is a copy, or else its own. */
  static String origin(StagedFile file) {
    return file.details().path(ORIGIN).asText(file.path());
  }

  String origin() {
    return recorded == null ? Descriptors.file(descriptor) : origin(recorded);
  }

  /** Whether the file may hold rows outside the time that is shown, which must stay hidden. */
  boolean isClipped() {
    return recorded == null
        ? !shown.contains(Descriptors.interval(descriptor))
        : !shown.contains(recorded.span()) || recorded.details().path(CLIPPED).asBoolean();
  }

  /** Where the file lies. Fails if it is gone or cannot be copied. */
  Location source(Location folder) throws IOException {
    String unreadable = Descriptors.unreadable(descriptor);
    if (unreadable != null) {
      throw new IngotException(unreadable);
    }
    Location file =
        recorded == null
            ? Location.of(Descriptors.file(descriptor))
            : folder.child(recorded.path());
    Location.Entry entry = file.entry();
    if (entry == null) {
      throw new IngotException(
          "cannot bring back " + Descriptors.id(descriptor) + ", as " + file + " has been deleted");
    } else if (!entry.isFolder() && !file.name().endsWith(".zip")) {
      throw new IngotException(
          "cannot bring back " + file + ", which is neither a zip nor a folder");
    } else if (recorded != null && recorded.bytes() != StagedFile.UNKNOWN) {
      file.checkSize(recorded.bytes());
    }
    return file;
  }

  /** Copies the file to a fresh path, as a shard of an interval. */
  StagedFile write(Location folder, String key, Interval interval, JsonNode shardSpec)
      throws IOException {
    int shard = shardSpec.path("partitionNum").asInt();
    String path =
        "%s/%s_%s_%s/%s"
            .formatted(
                SegmentPaths.folderOf(interval),
                shard,
                key,
                SegmentPaths.random(8),
                Descriptors.ZIP);
    Location source = source(folder);
    Location zip = folder.child(path);
    long bytes;
    try (FSDataOutputStream out = zip.create()) {
      copy(source, out);
      bytes = zip.finish(out);
    }
    ObjectNode details =
        JsonNodeFactory.instance
            .objectNode()
            .put("dimensions", names(descriptor.path("dimensions")))
            .put("metrics", names(descriptor.path("metrics")))
            .put("size", descriptor.path("size").asLong())
            .put(ORIGIN, origin())
            .put(CLIPPED, isClipped())
            .set("shardSpec", shardSpec);
    return new StagedFile(
        path,
        interval.toString(),
        "",
        shard,
        recorded == null || isClipped() ? StagedFile.UNKNOWN : recorded.rows(),
        recorded == null || isClipped() ? StagedFile.UNKNOWN : recorded.events(),
        bytes,
        details);
  }

  /** Druid may store a segment as a folder, and Ingot's are always zips. */
  private static void copy(Location source, OutputStream out) throws IOException {
    List<Location.Entry> files = source.list();
    if (files.isEmpty()) {
      transfer(source, out);
      return;
    }
    ZipOutputStream zip = new ZipOutputStream(out);
    for (Location.Entry file : files) {
      zip.putNextEntry(new ZipEntry(file.location().name()));
      transfer(file.location(), zip);
    }
    zip.finish();
  }

  private static void transfer(Location file, OutputStream out) throws IOException {
    try (InputStream in = file.open()) {
      in.transferTo(out);
    }
  }

  private static String names(JsonNode list) {
    return list.isArray()
        ? list.valueStream().map(JsonNode::asText).collect(Collectors.joining(","))
        : list.asText();
  }
}
