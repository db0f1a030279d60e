package io.ingot.kafka.source;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Reads a sample of some topics. It is kept small, as a stream waits for it at each start. */
public final class LatestRecords {
  private static final long MAX_SAMPLE_BYTES = 16 << 20;
  private static final Duration SAMPLE_TIMEOUT = Duration.ofSeconds(5);

  private LatestRecords() {}

  /**
   * Hands over about so many of the latest records, or fewer if they are large or slow to come.
   * Returns how many the topics hold.
   */
  public static long read(
      Topics topics, int count, Consumer<ConsumerRecord<byte[], byte[]>> taker) {
    Map<TopicPartition, Position> ends = topics.positions(false);
    topics.checkExists(ends.keySet());
    PollGuard guard = new PollGuard();
    KafkaConsumer<byte[], byte[]> consumer = topics.consumer(guard);
    try {
      Map<TopicPartition, Long> firsts = consumer.beginningOffsets(ends.keySet());
      Map<TopicPartition, Long> unread = new HashMap<>();
      long total = 0;
      consumer.assign(ends.keySet());
      for (Map.Entry<TopicPartition, Position> at : ends.entrySet()) {
        long first = firsts.getOrDefault(at.getKey(), 0L);
        long end = at.getValue().offset();
        consumer.seek(at.getKey(), Math.max(first, end - count / ends.size() - 1));
        total += end - first;
        if (end > first) {
          unread.put(at.getKey(), end);
        }
      }
      readUpTo(unread, consumer, guard, taker);
      return total;
    } catch (KafkaException e) {
      throw topics.failure(e);
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private static void readUpTo(
      Map<TopicPartition, Long> ends,
      KafkaConsumer<byte[], byte[]> consumer,
      PollGuard guard,
      Consumer<ConsumerRecord<byte[], byte[]>> taker) {
    Instant deadline = Instant.now().plus(SAMPLE_TIMEOUT);
    for (long bytes = 0;
        !ends.isEmpty() && bytes < MAX_SAMPLE_BYTES && Instant.now().isBefore(deadline);
        bytes += guard.bytes()) {
      guard.beginPoll();
      try {
        consumer.poll(Duration.ofMillis(100)).forEach(taker);
      } catch (OffsetOutOfRangeException e) {
        // Retention has overtaken the sample, which can do without these records.
        consumer.seekToEnd(e.partitions());
      }
      ends.entrySet().removeIf(end -> consumer.position(end.getKey()) >= end.getValue());
    }
  }
}
