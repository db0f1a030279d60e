package io.ingot.kafka.source;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks the brokers, in the background, where some partitions end. An answer proves that a partition
 * is reachable, and one that is not holds up no other's answer.
 */
final class EndWatcher {
  private final Topics topics;
  private final Admin admin;
  private final Map<TopicPartition, Long> readUpTo = new HashMap<>();
  private final Map<TopicPartition, End> awaited = new HashMap<>();
  private final Map<TopicPartition, Long> latest = new HashMap<>();
  private final Map<TopicPartition, CompletableFuture<End>> questions = new HashMap<>();

  private record End(long offset, long time) {}

  EndWatcher(Topics topics, Admin admin) {
    this.topics = topics;
    this.admin = admin;
  }

  /** Takes in the answers that have come, and asks again. */
  void update(Map<TopicPartition, Long> offsets) {
    offsets.forEach(
        (partition, offset) -> {
          takeAnswer(partition);
          End end = awaited.get(partition);
          readUpTo.putIfAbsent(partition, Long.MIN_VALUE);
          if (end != null && offset >= end.offset) {
            // An answer that was overtaken long ago says nothing of a backlog that has built up
            // since.
            readUpTo.put(partition, end.time);
            awaited.remove(partition);
          }
        });
    List<TopicPartition> unasked =
        offsets.keySet().stream().filter(key -> !questions.containsKey(key)).toList();
    if (!unasked.isEmpty()) {
      long now = System.currentTimeMillis();
      ListOffsetsResult answers = topics.listOffsets(admin, unasked, false);
      for (TopicPartition partition : unasked) {
        questions.put(
            partition,
            answers
                .partitionResult(partition)
                .toCompletionStage()
                .thenApply(end -> new End(end.offset(), now))
                .toCompletableFuture());
      }
    }
  }

  private void takeAnswer(TopicPartition partition) {
    CompletableFuture<End> question = questions.get(partition);
    if (question != null && question.isDone()) {
      questions.remove(partition);
      if (!question.isCompletedExceptionally()) {
        latest.put(partition, question.join().offset);
        awaited.putIfAbsent(partition, question.join());
      }
    }
  }

  /** Drops all that is known of a partition whose topic is gone. */
  void forget(TopicPartition partition) {
    readUpTo.remove(partition);
    awaited.remove(partition);
    latest.remove(partition);
    questions.remove(partition);
  }

  /** See {@link PollResult.Status}. */
  Map<TopicPartition, Long> readUpTo() {
    return Map.copyOf(readUpTo);
  }

  /** The offset that a partition is known to have reached. */
  long lastSeen(TopicPartition partition) {
    return latest.getOrDefault(partition, 0L);
  }

  long lag(Map<TopicPartition, Long> offsets) {
    return offsets.entrySet().stream()
        .mapToLong(entry -> Math.max(0, lastSeen(entry.getKey()) - entry.getValue()))
        .sum();
  }
}
