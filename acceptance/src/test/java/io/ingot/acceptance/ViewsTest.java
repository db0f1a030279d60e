package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.FaultyFileSystem;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import io.ingot.acceptance.harness.Segment;
import io.ingot.acceptance.harness.SegmentReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Views: further datasources from the same read. */
@Tag("system")
class ViewsTest {
  private static final String COUNT = "{type: 'count', name: 'count'}";
  private static final String REST =
      "{type: 'longMax', name: 'most', fieldName: 'v'}, {type: 'HLLSketchBuild', name: 'hll', fieldName: 'v'}, {type: 'longLast', name: 'last', fieldName: 'v'}";
  private static final String MARCH = "intervals: ['2024-03-01/2024-04-01']";
  private static final String MONTHLY =
      "{dataSource: 'monthly', dimensions: ['d'], metrics: ['count'], granularitySpec: {segmentGranularity: 'month', queryGranularity: 'month'}}";

  @TempDir Path folder;

  private List<Segment> segments(String dataSource) throws IOException {
    return SegmentReader.readAll(folder.resolve("out").resolve(dataSource));
  }

  private long visibleCount(String dataSource) {
    return Job.command(folder, "inspect", "out/" + dataSource, "--json", "--rows=100")
        .report()
        .at("/tables/0/firstRows")
        .valueStream()
        .mapToLong(row -> row.path("count").asLong())
        .sum();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-Dexecution.runtime-mode=BATCH",
        "-Dexecution.runtime-mode=STREAMING",
        "-Dingot.memory=20k"
      })
  void eachViewEqualsARunOfItsOwnSpec(String option, @TempDir Path other) throws IOException {
    Random random = new Random(7);
    String[] rows =
        IntStream.range(0, 4000)
            .mapToObj(
                n ->
                    "ts: "
                        + (1_709_251_200_000L + n * 60_000L)
                        + ", d: "
                        + random.nextInt(4)
                        + ", k: "
                        + random.nextInt(40)
                        + ", tags: "
                        + List.of("null", "'a'", "['b', 'a']").get(random.nextInt(3))
                        + ", v: "
                        + random.nextInt(100))
            .toArray(String[]::new);
    JsonNode report =
        new Job(folder)
            .rows(rows)
            .dimensions("'d', {type: 'long', name: 'k'}, 'tags'")
            .metrics(COUNT + ", " + REST)
            .set("granularity", MARCH)
            .set(
                "data",
                "views: ["
                    + MONTHLY
                    + ", {dataSource: 'daily', dimensions: ['tags', 'k'], granularitySpec: {queryGranularity: 'day'}, partitionsSpec: {targetRowsPerSegment: 50}}]")
            .run(option)
            .report();

    assertThat(report.at("/views/monthly"))
        .isEqualTo(Json.parse("{segments: 1, rowsAfterRollup: 4}"));
    Job own =
        new Job(other)
            .rows(rows)
            .set("data", "dataSource: 'daily'")
            .dimensions("'tags', {type: 'long', name: 'k'}")
            .metrics(COUNT + ", " + REST)
            .set("granularity", "queryGranularity: 'day'")
            .set("tuning", "partitionsSpec: {targetRowsPerSegment: 50}");
    assertThat(segments("daily"))
        .hasSize(9)
        .usingRecursiveFieldByFieldElementComparatorOnFields("rows", "header")
        .isEqualTo(own.segments());
    own.dimensions("'d'")
        .metrics(COUNT)
        .set("granularity", "segmentGranularity: 'month', queryGranularity: 'month'");
    assertThat(segments("monthly").get(0).rows()).isEqualTo(own.segments().get(0).rows());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "intervals: ['2024-03-01/2024-03-08']|dimensions: [], granularitySpec: {segmentGranularity: 'month'}|must cover whole segments of the view",
        "rollup: true|dimensions: [], granularitySpec: {segmentGranularity: 'month'}|list them in granularitySpec.intervals",
        "segmentGranularity: 'week'|dimensions: [], granularitySpec: {segmentGranularity: 'month'}|whole buckets of the base's",
        "rollup: true|dimensions: [], granularitySpec: {queryGranularity: 'minute'}|whole buckets of the base's",
        "rollup: true|dimensions: ['e']|is not a dimension",
        "rollup: true|dimensions: [], metrics: ['cuont']|the nearest metric is"
      },
      quoteCharacter = '"')
  void aViewThatTheBaseCannotGiveIsRefused(String base, String view, String message)
      throws IOException {
    assertThat(
            new Job(folder)
                .rows("")
                .set("granularity", base)
                .set("data", "views: [{dataSource: 'view', " + view + "}]")
                .failure(2))
        .contains(message);
  }

  @Test
  void aRunThatWouldLeaveOldRowsInTheBaseAloneIsRefused() throws IOException {
    Job job =
        new Job(folder)
            .set("granularity", MARCH)
            .set("data", "views: [" + MONTHLY + "]")
            .rows("", "ts: '2024-03-02'");
    job.run().report();
    assertThat(job.rows("").run().err()).contains("the input has no rows for 2024-03-02");
    assertThat(visibleCount("monthly")).isEqualTo(2).isEqualTo(visibleCount("events"));
  }

  @Test
  void theBaseCommitsFirstAndARerunBringsTheViewIntoAgreement() throws IOException {
    Job job =
        new Job(folder)
            .set("granularity", MARCH)
            .set("data", "views: [" + MONTHLY + "]")
            .rows("", "");
    try (Closeable faults =
        FaultyFileSystem.fullDisk(
            folder.resolve("out/monthly"), path -> path.contains("commit-"))) {
      assertThat(job.run().status()).isOne();
    }
    assertThat(segments("events")).hasSize(1);
    assertThat(segments("monthly")).isEmpty();
    job.run().report();
    assertThat(visibleCount("monthly")).isEqualTo(2).isEqualTo(visibleCount("events"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "groupingColumns: ['e']|not a listed dimension",
        "groupingColumns: [{type: 'long', name: 'd'}]|must be string",
        "aggregators: [{type: 'longMax', name: 'm', fieldName: 'count'}]|can read the metric",
        "groupingColumns: ['d'], filter: {type: 'true'}|filter is not supported",
        "virtualColumns: [{type: 'expression', name: 't', expression: 'timestamp_floor(__time, \\'P1M\\')', outputType: 'LONG'}], groupingColumns: [{type: 'long', name: 't'}]|use a view"
      })
  void aProjectionThatWouldAnswerWronglyIsRefused(String projection, String message)
      throws IOException {
    assertThat(
            new Job(folder)
                .rows("")
                .set("data", "projections: [{name: 'p', " + projection + "}]")
                .failure(2))
        .contains(message);
  }
}
