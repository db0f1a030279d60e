package io.ingot.kafka.source;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.io.Serializable;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Where a stream stands in a partition. A deleted topic's position is retired, but kept: the topic
 * may only be hidden for a while, and must then not be read twice.
 *
 * @param offset the next to read
 * @param leaderEpoch that of the record before it, by which Kafka finds out a truncated log
 * @param topicId null in state of format 1, until a broker has been asked
 * @param retiredAt when the topic was found to be gone, if it still is
 * @param replacedAt when an earlier topic of this name, which the stream read, was found to be gone
 */
public record Position(
    long offset,
    @Nullable Integer leaderEpoch,
    @Nullable TopicId topicId,
    @Nullable Long retiredAt,
    @Nullable Long replacedAt)
    implements Serializable {

  @JsonCreator
  public Position {}

  /** Format 1 stored the offset alone. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Position ofOffset(long offset) {
    return new Position(offset, null, null, null, null);
  }

  static Position of(TopicId topicId, long offset) {
    return new Position(offset, null, topicId, null, null);
  }

  /** Another place in the same topic. */
  public Position at(long next, Optional<Integer> epoch) {
    return new Position(next, epoch.orElse(null), topicId, retiredAt, replacedAt);
  }

  public boolean retired() {
    return retiredAt != null;
  }

  /** When the stream last lost a topic of this name, if ever. */
  public @Nullable Long deletedAt() {
    return retiredAt == null ? replacedAt : retiredAt;
  }

  /** Whether the offset counts the records of that topic. */
  public boolean isIn(@Nullable TopicId other) {
    return topicId == null || topicId.uuid() == null || other == null || other.uuid() == null
        ? !retired()
        : topicId.equals(other);
  }

  /** Where to go on, now that the partition's name belongs to that topic, or to none. */
  public Position follow(@Nullable TopicId present, long now) {
    long goneAt = retiredAt == null ? now : retiredAt;
    if (present == null) {
      return new Position(offset, leaderEpoch, topicId, goneAt, replacedAt);
    }
    return isIn(present)
        ? new Position(offset, leaderEpoch, present, null, replacedAt)
        : new Position(0, null, present, null, goneAt);
  }

  OffsetAndMetadata forSeek() {
    return new OffsetAndMetadata(offset, Optional.ofNullable(leaderEpoch), "");
  }
}
