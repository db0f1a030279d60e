package io.ingot.kafka.source;

import io.ingot.core.IngotException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** Finds out whether Kafka still has the records that a stream has read. */
public final class RetainedRecords {
  private RetainedRecords() {}

  /**
   * Returns where each partition begins. Fails unless every record from a time on is still there,
   * up to some positions.
   */
  public static Map<TopicPartition, Position> since(
      long time, Topics topics, Map<TopicPartition, Position> read) {
    Map<TopicPartition, Position> ends = new HashMap<>();
    topics
        .follow(read)
        .forEach(
            (partition, end) -> {
              Long deletedAt = end.deletedAt();
              if (deletedAt != null && deletedAt > time) {
                throw new IngotException(
                    "the topic "
                        + partition.topic()
                        + " was deleted after the stream had read from it, and may have held rows of the interval."
                        + " Only intervals from "
                        + Instant.ofEpochMilli(deletedAt)
                        + " on can be read again");
              } else if (!end.retired()) {
                ends.put(partition, end);
              }
            });
    Admin admin = topics.admin();
    try (KafkaConsumer<byte[], byte[]> consumer = topics.consumer(new PollGuard())) {
      checkNotCompacted(topics, admin, ends.keySet());
      consumer.assign(ends.keySet());
      Map<TopicPartition, Long> firsts = consumer.beginningOffsets(ends.keySet());
      Topics.seek(consumer, ends);
      try {
        // Now that the consumer knows the leaders, it checks each position against their epochs.
        ends.keySet().forEach(consumer::position);
      } catch (OffsetOutOfRangeException e) {
        throw topics.gap(consumer, e);
      }
      firsts.forEach((partition, first) -> checkBeginsBefore(time, consumer, partition, first));
      ends.replaceAll(
          (partition, end) ->
              end.at(Math.min(end.offset(), firsts.getOrDefault(partition, 0L)), Optional.empty()));
      return ends;
    } catch (KafkaException e) {
      throw topics.failure(e);
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  private static void checkNotCompacted(
      Topics topics, Admin admin, Set<TopicPartition> partitions) {
    List<ConfigResource> resources =
        partitions.stream()
            .map(partition -> new ConfigResource(ConfigResource.Type.TOPIC, partition.topic()))
            .distinct()
            .toList();
    topics
        .await(admin.describeConfigs(resources).all())
        .forEach(
            (topic, config) -> {
              if (config.get("cleanup.policy").value().contains("compact")) {
                throw new IngotException(
                    "the topic "
                        + topic.name()
                        + " is compacted, so Kafka may have removed rows of the interval");
              }
            });
  }

  private static void checkBeginsBefore(
      long time, KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition, long first) {
    if (first == 0) {
      return;
    }
    // The first record at or after time 0 is the oldest one.
    OffsetAndTimestamp oldest = consumer.offsetsForTimes(Map.of(partition, 0L)).get(partition);
    if (oldest == null || oldest.timestamp() >= time) {
      throw new IngotException(
          "retention may have removed rows of the interval: "
              + partition
              + " has lost its offsets below "
              + first
              + (oldest == null
                  ? ""
                  : ", and now starts at " + Instant.ofEpochMilli(oldest.timestamp())));
    }
  }
}
