package io.ingot.druid.record;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.StoredJson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The records that a release has written must be read by every later one. Samples are added, never
 * changed.
 */
class StoredRecordsTest {
  private static final Location FORMAT_1 =
      Location.of(Path.of("src/test/resources/records/format-1").toAbsolutePath());
  private static final ObjectNode SHARD =
      JsonNodeFactory.instance
          .objectNode()
          .put("type", "numbered")
          .put("partitionNum", 0)
          .put("partitions", 1);
  private static final StagedSegment SEGMENT =
      new StagedSegment(
          "day/0_key_try/index.zip",
          100,
          200,
          5,
          "1970-01-01T00:00:00.000Z/1970-01-02T00:00:00.000Z",
          1,
          2,
          "d,é",
          "count",
          SHARD);
  private static final CommitRecord COMMIT =
      new CommitRecord("events", Intent.appending("\"day\""), List.of(SEGMENT));

  static Stream<Arguments> samples() {
    return Stream.of(
        Arguments.of("commit", COMMIT),
        Arguments.of(
            "receipt",
            new Receipt("http://localhost:8081", COMMIT.id(), List.of(SHARD), List.of("an id"))));
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aReleasedRecordIsReadWhole(String kind, Object expected) throws IOException {
    Object stored = StoredJson.read(FORMAT_1.child(kind + ".json"), kind, expected.getClass());

    assertThat(stored).isEqualTo(expected);
  }
}
