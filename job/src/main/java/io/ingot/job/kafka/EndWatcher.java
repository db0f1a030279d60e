package io.ingot.job.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Asks the brokers, in the background, where some partitions end. An answer proves that they are
 * reachable.
 */
final class EndWatcher implements AutoCloseable {
  private final Admin admin;
  private final Map<TopicPartition, Long> readUpTo = new HashMap<>();
  private final Map<TopicPartition, End> awaited = new HashMap<>();
  private final Map<TopicPartition, Long> latest = new HashMap<>();
  private @Nullable KafkaFuture<Map<TopicPartition, Long>> question;
  private long askedAt;

  private record End(long offset, long time) {}

  EndWatcher(Admin admin) {
    this.admin = admin;
  }

  /** Takes in an answer if there is one, and asks again. */
  void update(Map<TopicPartition, Long> positions) {
    if (question != null && question.isDone()) {
      Map<TopicPartition, Long> ends =
          question
              .toCompletionStage()
              .exceptionally(failure -> Map.of())
              .toCompletableFuture()
              .join();
      latest.putAll(ends);
      ends.forEach((partition, offset) -> awaited.putIfAbsent(partition, new End(offset, askedAt)));
      question = null;
    }
    positions.forEach(
        (partition, position) -> {
          End end = awaited.get(partition);
          readUpTo.putIfAbsent(partition, Long.MIN_VALUE);
          if (end != null && position >= end.offset) {
            // An answer that was overtaken long ago says nothing of a backlog that has built up
            // since.
            readUpTo.put(partition, end.time);
            awaited.remove(partition);
          }
        });
    if (question == null && !positions.isEmpty()) {
      askedAt = System.currentTimeMillis();
      question = Topics.offsets(admin, positions.keySet(), false);
    }
  }

  /** See {@link Polled.Status}. */
  Map<TopicPartition, Long> readUpTo() {
    return Map.copyOf(readUpTo);
  }

  long lag(Map<TopicPartition, Long> positions) {
    return positions.entrySet().stream()
        .mapToLong(entry -> Math.max(0, latest.getOrDefault(entry.getKey(), 0L) - entry.getValue()))
        .sum();
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
