package io.ingot.druid.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.DruidJson;
import io.ingot.core.commit.Commit;
import io.ingot.core.commit.SegmentFile;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/**
 * Commits a batch in deep storage alone. One record, written whole, lists every segment and is the
 * point of commit; each segment's {@code descriptor.json} follows from it.
 *
 * @param folder the datasource's folder
 * @param run names this run's record
 */
public record DeepStoragePublisher(Location folder, String run, String version)
    implements Serializable {

  public void publish(Commit commit, Descriptors descriptors) throws IOException {
    Location location = folder.child("_commits").child(run + ".json");
    if (location.entry() == null) {
      ObjectNode record = JsonNodeFactory.instance.objectNode();
      ArrayNode segments = record.putArray("segments");
      for (List<SegmentFile> files : commit.byWindow().values()) {
        for (SegmentFile file : files) {
          new Location(file.uri()).checkSize(file.bytes());
        }
        segments.addAll(descriptors.of(files, version));
      }
      location.writeWhole(record.toString().getBytes(UTF_8));
    }
    for (JsonNode segment : DruidJson.mapper().readTree(location.read()).path("segments")) {
      Location descriptor =
          Location.of(segment.path("loadSpec").path("path").asText())
              .parent()
              .child("descriptor.json");
      if (descriptor.entry() == null) {
        descriptor.writeWhole(segment.toString().getBytes(UTF_8));
      }
    }
  }
}
