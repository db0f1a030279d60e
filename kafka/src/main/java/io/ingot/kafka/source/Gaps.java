package io.ingot.kafka.source;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import java.util.Map;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/** The errors for a position that Kafka no longer has, each with its way out. */
final class Gaps {
  private static final String PUBLISH = ". To publish what was read, run with --until-now. ";

  private Gaps() {}

  /** Retention has passed some positions, or their logs were cut back. */
  static IngotException outOfRange(
      OffsetOutOfRangeException failure, Map<TopicPartition, Long> beginnings) {
    TreeSet<String> gaps = new TreeSet<>();
    for (Map.Entry<TopicPartition, Long> at : failure.offsetOutOfRangePartitions().entrySet()) {
      TopicPartition partition = at.getKey();
      long first = beginnings.getOrDefault(partition, 0L);
      if (at.getValue() >= first) {
        OffsetAndMetadata cut =
            failure instanceof LogTruncationException truncation
                ? truncation.divergentOffsets().get(partition)
                : null;
        return cut == null
            ? endsBefore(partition, at.getValue())
            : cutBack(
                partition
                    + " was truncated to offset "
                    + cut.offset()
                    + " after it had been read up to "
                    + at.getValue());
      }
      gaps.add(unread(partition, at.getValue(), first));
    }
    return new IngotException(
        String.join("; ", gaps)
            + PUBLISH
            + "To accept the gap, then go on with --start-offsets FILE");
  }

  static IngotException endsBefore(TopicPartition partition, long offset) {
    return cutBack(
        partition + " does not reach offset " + offset + ", so it was truncated or made anew");
  }

  private static IngotException cutBack(String what) {
    return new IngotException(
        what
            + PUBLISH
            + "Then start with an empty --state, and with --start-offsets FILE at the first record that is new");
  }

  static IngotException deletedUnread(TopicPartition partition, long offset, long end) {
    return new IngotException(
        unread(partition, offset, end)
            + ", along with their topic. To accept the gap, run the same command again");
  }

  private static String unread(TopicPartition partition, long offset, long end) {
    return "offsets %d to %d of %s were deleted before they were read"
        .formatted(offset, end - 1, partition);
  }

  static IngotException deleted(String topic) {
    return new IngotException(
        "the topic "
            + Messages.quote(topic)
            + " was deleted or made anew, and any record that the stream had not read by then is lost"
            + PUBLISH
            + "To read a new topic of that name from its beginning, then go on with --start-offsets FILE, with 0 for each partition");
  }

  static IngotException otherCluster(String topic) {
    return new IngotException(
        "the stream has read "
            + Messages.quote(topic)
            + " from another Kafka cluster than the one in bootstrap.servers, so its offsets do not hold here."
            + " To move it to this cluster, run with --until-now, then go on with --start-offsets FILE");
  }
}
