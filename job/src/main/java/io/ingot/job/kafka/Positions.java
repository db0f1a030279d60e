package io.ingot.job.kafka;

import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.StoredJson;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * A folder with one file for each partition, which holds the offset at which its reader stopped.
 */
public record Positions(Location folder) implements Serializable {

  /** A job that is restored from an earlier checkpoint stops earlier, and says so again. */
  public void write(Map<TopicPartition, Long> offsets) throws IOException {
    for (Map.Entry<TopicPartition, Long> offset : offsets.entrySet()) {
      StoredJson.write(folder.child(offset.getKey() + ".json"), "position", offset.getValue());
    }
  }

  public Map<TopicPartition, Long> read() throws IOException {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (Location.Entry file : folder.list(name -> name.endsWith(".json"))) {
      offsets.put(
          parse(file.location().name().replaceAll("\\.json$", "")),
          StoredJson.read(file.location(), "position", Long.class));
    }
    return offsets;
  }

  /** Reads {@code TOPIC-NUMBER}, which is how Kafka writes a partition. */
  public static TopicPartition parse(String partition) {
    int dash = partition.lastIndexOf('-');
    return new TopicPartition(
        partition.substring(0, dash), Integer.parseInt(partition.substring(dash + 1)));
  }
}
