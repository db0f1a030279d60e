package io.ingot.kafka.source;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** What the Kafka source hands to its chained parser. */
public sealed interface PollResult {

  /** Records of one partition, in order. */
  record Records(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records)
      implements PollResult {}

  /**
   * Where a reader stands, a few times a second.
   *
   * @param positions where it stands in each of its partitions
   * @param readUpTo for each that is not retired, the latest wall-clock time at which the broker is
   *     known to have held nothing that is still unread; Long.MIN_VALUE if there is none yet
   * @param finished the partitions that are retired, or have reached the offset at which they stop
   * @param lag how many records wait
   */
  record Status(
      Map<TopicPartition, Position> positions,
      Map<TopicPartition, Long> readUpTo,
      Set<TopicPartition> finished,
      long lag)
      implements PollResult {}
}
