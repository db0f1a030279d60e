package io.ingot.kafka.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class PositionTest {
  private static final TopicPartition PARTITION = new TopicPartition("t", 1);
  private static final TopicId OLD = new TopicId("c", "old");
  private static final TopicId NEW = new TopicId("c", "new");
  private static final Position READ = new Position(7, 3, OLD, null, null);

  @Test
  void aTopicThatWasOnlyHiddenGoesOnAndANewOneStartsAtItsBeginning() {
    Position retired = READ.follow(null, 100).follow(null, 200);

    assertThat(retired.retired()).isTrue();
    assertThat(retired.follow(OLD, 300)).isEqualTo(READ);
    assertThat(retired.follow(NEW, 300)).isEqualTo(new Position(0, null, NEW, null, 100L));
  }

  @Test
  void aPositionWithoutAnIdTakesThatOfItsTopicUnlessItHasSeenItDeleted() {
    assertThat(Position.ofOffset(7).follow(OLD, 100)).isEqualTo(Position.of(OLD, 7));
    assertThat(Position.ofOffset(7).follow(null, 100).follow(NEW, 200).offset()).isZero();
  }

  @Test
  void aCopyOfTheTopicInAnotherClusterIsNotReadAgain() {
    Map<String, Topics.Description> mirror =
        Map.of("t", new Topics.Description(new TopicId("mirror", "new"), 2));

    assertThatThrownBy(() -> new Topics("t.*", true, Map.of()).follow(PARTITION, READ, mirror))
        .hasMessageContainingAll("another Kafka cluster", "--start-offsets");
  }

  @Test
  void everyPartIsStoredAndAnOffsetAloneStillOpens() throws IOException {
    Position full = new Position(7, 3, OLD, 100L, 50L);
    KnownPartitions known =
        new KnownPartitions(
            Set.of(new TopicPartition("u", 0)),
            List.of(
                new PartitionSplit(PARTITION, full),
                new PartitionSplit(PARTITION, Position.of(new TopicId("c", null), 1))));
    KnownPartitionsCodec codec = new KnownPartitionsCodec();
    ObjectMapper json = new ObjectMapper();

    assertThat(codec.deserialize(2, codec.serialize(known))).isEqualTo(known);
    assertThat(json.readValue(json.writeValueAsString(full), Position.class)).isEqualTo(full);
    assertThat(json.readValue("7", Position.class)).isEqualTo(Position.ofOffset(7));
  }
}
