package io.ingot.kafka.source;

import io.ingot.io.storage.Location;
import io.ingot.io.storage.StoredJson;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * A folder with one file for each partition, which holds the position at which its reader stopped.
 */
public record Positions(Location folder) implements Serializable {

  /** A job that is restored from an earlier checkpoint stops earlier, and says so again. */
  public void write(Map<TopicPartition, Position> positions) throws IOException {
    for (Map.Entry<TopicPartition, Position> at : positions.entrySet()) {
      StoredJson.write(folder.child(at.getKey() + ".json"), "position", at.getValue());
    }
  }

  public Map<TopicPartition, Position> read() throws IOException {
    Map<TopicPartition, Position> positions = new HashMap<>();
    for (Location.Entry file : folder.list(name -> name.endsWith(".json"))) {
      positions.put(
          parse(file.location().name().replaceAll("\\.json$", "")),
          StoredJson.read(file.location(), "position", Position.class));
    }
    return positions;
  }

  /** Reads {@code TOPIC-NUMBER}, which is how Kafka writes a partition. */
  public static TopicPartition parse(String partition) {
    int dash = partition.lastIndexOf('-');
    return new TopicPartition(
        partition.substring(0, dash), Integer.parseInt(partition.substring(dash + 1)));
  }
}
