package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.servers.DruidCluster;
import io.ingot.acceptance.servers.Feed;
import io.ingot.acceptance.servers.Servers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** No record stops a stream, or costs another row. {@code -Dseeds=N} tries more seeds. */
@Tag("system")
class OddRecordsTest {
  private static final int GOOD_ROWS = 600;
  private static final String TIME = "\"2024-03-01T01:00:00Z\"";
  private static final List<String> TIMES =
      List.of(
          "\"9999-12-31T23:59:59.999Z\"",
          "\"0000-01-01\"",
          "\"1969-12-31T23:59:59Z\"",
          "9223372036854775807",
          "-1e300",
          "\"soon\"",
          "[1]",
          "null");
  private static final List<String> NAMES =
      List.of(
          "index.drd",
          "metadata.drd",
          "__time",
          "",
          " ",
          "a,b",
          "a\\nb",
          "a/b",
          "N",
          "count",
          "x.__stringDictionary",
          "x",
          "\\ud83d",
          "n",
          "f",
          "u",
          "../up",
          "é".repeat(900),
          "w".repeat(70_000));
  private static final List<String> VALUES =
      List.of(
          "9223372036854775807",
          "-9223372036854775808",
          "1e308",
          "1e999",
          "3e38",
          "1" + "0".repeat(2000),
          "\"\\u0000\"",
          "\"\\udc00\"",
          "\"NaN\"",
          "true",
          "[]",
          "[null]",
          "[1, \"a\", [2], {\"k\": null}]",
          "{\"\": {\"a.b\": [{}]}, \"'\": 1}",
          "[".repeat(499) + "]".repeat(499),
          "[".repeat(2000),
          "\"" + "v".repeat(200_000) + "\"");

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyGoodRowIsStored(int seed, @TempDir Path folder) throws Exception {
    Job job =
        new Job(folder)
            .set(
                "parse",
                "dimensionsSpec: {dimensions: ['d'], includeAllDimensions: true, useSchemaDiscovery: %s}"
                    .formatted(seed % 2 == 1))
            .metrics(
                """
                {type: 'count', name: 'count'}, {type: 'longSum', name: 'n', fieldName: 'n'},
                {type: 'floatSum', name: 'f', fieldName: 'f'}, {type: 'doubleSum', name: 'g', fieldName: 'f'},
                {type: 'stringLast', name: 'last', fieldName: 'u'}, {type: 'HLLSketchBuild', name: 'users', fieldName: 'u'},
                {type: 'quantilesDoublesSketch', name: 'spread', fieldName: 'f'}""");
    Feed feed = new Feed(job, 2);
    feed.drain();
    Random random = new Random(seed);
    List<List<String>> partitions = List.of(new ArrayList<>(), new ArrayList<>());
    for (int row = 0; row < GOOD_ROWS; row++) {
      String odd = oddRecord(random, row);
      // Twice, so that the sums of its values overflow.
      partitions
          .get(random.nextInt(2))
          .addAll(
              List.of(
                  odd,
                  odd,
                  record(TIME, "good" + row, "\"n\": 1, \"new" + row / 20 + "\": \"v\"")));
    }
    for (int partition = 0; partition < 2; partition++) {
      feed.send(partition, partitions.get(partition).toArray(String[]::new));
    }

    JsonNode report = feed.drain();

    List<ObjectNode> stored = feed.stored();
    Map<String, ObjectNode> good =
        stored.stream()
            .filter(row -> row.path("d").asText().startsWith("good"))
            .collect(Collectors.toMap(row -> row.path("d").asText(), row -> row));
    assertThat(good).hasSize(GOOD_ROWS);
    good.forEach(
        (name, row) ->
            assertThat(
                    Stream.of("count", "n", "new" + Integer.parseInt(name.substring(4)) / 20)
                        .map(column -> row.path(column).asText()))
                .as(name)
                .containsExactly("1", "1", "v"));
    assertThat(stored.stream().mapToLong(row -> row.path("count").asLong()).sum())
        .isEqualTo(report.path("processed").asLong() + report.path("processedWithError").asLong());
  }

  private static String oddRecord(Random random, int row) {
    String member = "\"%s\": %s".formatted(pick(NAMES, random), pick(VALUES, random));
    if (row % 200 == 3) {
      return record(
          TIME,
          "odd",
          IntStream.range(0, row < 200 ? 5_001 : row < 400 ? 12_000 : 1_200)
              .mapToObj(key -> "\"k" + row + "_" + key + "\": 1")
              .collect(Collectors.joining(",")));
    }
    String whole = record(random.nextInt(8) == 0 ? pick(TIMES, random) : TIME, "odd", member);
    return switch (random.nextInt(12)) {
      case 0 -> whole.substring(0, random.nextInt(whole.length()));
      case 1 -> pick(VALUES, random);
      default -> whole;
    };
  }

  private static String record(String time, String name, String members) {
    return "{\"ts\": %s, \"d\": \"%s\", %s}".formatted(time, name, members);
  }

  private static String pick(List<String> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  @Test
  void theFirstAndLastDaysReachDruid(@TempDir Path folder) throws Exception {
    DruidCluster druid = DruidCluster.shared();
    String name = DruidCluster.newName();
    Feed feed = new Feed(druid.job(folder, name), 1);

    for (int round = 0; round < 2; round++) {
      feed.rows(0, "d: 'last', ts: '9999-12-31'", "d: 'first', ts: '0000-01-01'", "d: 'now'")
          .drain("--overlord=" + druid.overlord());
    }

    Servers.await(
        "all rows", () -> druid.counts(name).equals(Map.of("first", 2L, "last", 2L, "now", 2L)));
  }

  @Test
  void aFirstStartChecksASampleAndARestartDoesNot(@TempDir Path folder) throws Exception {
    Feed feed = new Feed(new Job(folder), 1).rows(0, "D: 'a'", "D: 'a'");
    assertThat(feed.refusal("--until-latest")).contains("\"d\"", "\"D\"");

    feed.rows(0, "d: 'b'", "d: 'b'", "d: 'b'").drain();
    assertThat(feed.rejects()).hasSize(2);
    feed.send(0, "x\n".repeat(200).split("\n")).rows(0, "d: 'b'").drain();

    assertThat(feed.counts()).containsEntry("b", 4L);
  }
}
