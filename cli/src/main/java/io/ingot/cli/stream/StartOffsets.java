package io.ingot.cli.stream;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.kafka.source.Position;
import io.ingot.kafka.source.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** Reads {@code --start-offsets}. */
public final class StartOffsets {
  private StartOffsets() {}

  /**
   * The positions at some offsets. They keep what an earlier epoch knew of deleted topics, which
   * {@code --reprocess} needs.
   */
  public static Map<TopicPartition, Position> positions(
      Map<TopicPartition, Long> offsets,
      Map<TopicPartition, Position> present,
      Map<TopicPartition, Position> earlier,
      Topics topics) {
    long now = System.currentTimeMillis();
    Map<TopicPartition, Position> positions = new HashMap<>();
    if (topics.isPattern()) {
      earlier.forEach(
          (partition, position) -> positions.put(partition, position.follow(null, now)));
    }
    present.forEach(
        (partition, position) ->
            positions.put(
                partition,
                earlier
                    .getOrDefault(partition, position)
                    .follow(position.topicId(), now)
                    .at(requireNonNull(offsets.get(partition)), Optional.empty())));
    return positions;
  }

  /**
   * Reads a JSON object of the next offset for each partition. A key is a partition's number, as a
   * Druid supervisor reports it, or {@code TOPIC-NUMBER} or {@code TOPIC:NUMBER}.
   *
   * @param existing every one of these needs an offset
   */
  public static Map<TopicPartition, Long> read(
      Path file, Topics topics, Set<TopicPartition> existing) {
    JsonNode json;
    try {
      json = new ObjectMapper().readTree(Files.readAllBytes(file));
    } catch (IOException e) {
      throw new UsageException("cannot read the offsets in " + file + ": " + Messages.cause(e));
    }
    Map<String, TopicPartition> byName = Maps.uniqueIndex(existing, TopicPartition::toString);
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (Map.Entry<String, JsonNode> entry : json.properties()) {
      String name =
          entry.getKey().matches("\\d+")
              ? topics.name() + "-" + entry.getKey()
              : entry.getKey().replace(':', '-');
      TopicPartition partition = byName.get(name);
      if (partition == null) {
        throw new UsageException(
            file
                + " names the partition "
                + Messages.quote(entry.getKey())
                + ", which the spec's topics do not have");
      } else if (!entry.getValue().asText().matches("\\d{1,18}")) {
        throw new UsageException(
            file
                + ": the offset of "
                + partition
                + " must be a whole number, not "
                + entry.getValue());
      }
      offsets.put(partition, entry.getValue().asLong());
    }
    List<String> missing =
        existing.stream()
            .filter(partition -> !offsets.containsKey(partition))
            .map(TopicPartition::toString)
            .sorted()
            .toList();
    if (!missing.isEmpty()) {
      throw new UsageException(
          file
              + " has no offset for "
              + String.join(", ", missing)
              + "; it must be an object such as {\"0\": 1200, \"1\": 980}");
    }
    return offsets;
  }
}
