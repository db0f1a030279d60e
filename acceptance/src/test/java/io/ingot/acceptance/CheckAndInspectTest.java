package io.ingot.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.Events;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import io.ingot.cli.Main;
import io.ingot.cli.report.Console;
import io.ingot.job.Deployment;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The two commands that only look. */
class CheckAndInspectTest {
  @TempDir Path folder;

  @Test
  void checkPredictsTheRunAndWritesNothing() throws IOException {
    Job job =
        new Job(folder)
            .dimensions("'d', 'contry'")
            .metrics(
                "{type: 'count', name: 'count'}, {type: 'thetaSketch', name: 'users', fieldName: 'country'}")
            .set("tuning", "partitionsSpec: {targetRowsPerSegment: 40}, maxRowsInMemroy: 1")
            .rows(
                IntStream.range(0, 300)
                    .mapToObj(
                        n ->
                            "ts: '2024-03-01T01:0"
                                + n % 10
                                + "', d: "
                                + n % 100
                                + ", country: 'JP'")
                    .toArray(String[]::new))
            .writeSpec();
    List<Path> before = Job.find(folder, ".*\\..*");

    JsonNode report = Job.command(folder, "check", "spec.json").report();

    assertThat(report.properties())
        .containsAll(
            Json.parse(
                    "{ok: true, read: 300, wholeInput: true, rollupRatio: 3.0, segments: 3, unmatchedFields: ['contry'],"
                        + " firstTime: '2024-03-01T01:00:00.000Z', lastTime: '2024-03-01T01:09:00.000Z'}")
                .properties());
    assertThat(report.at("/rows/0"))
        .isEqualTo(
            Json.parse(
                "{__time: '2024-03-01T01:00:00.000Z', d: '0', contry: null, count: 1, users: 1.0}"));
    assertThat(report.path("warnings").toString())
        .contains("tuningConfig.maxRowsInMemroy is ignored");
    assertThat(folder.resolve("out")).doesNotExist();
    assertThat(Job.find(folder, ".*\\..*")).isEqualTo(before);
    assertThat(job.segments()).hasSize(3);
  }

  @Test
  void aLargeInputIsSampledAllOver() throws IOException {
    new Job(folder)
        .file("in/rows.json", Events.lines("d", 0, 600_000).collect(Collectors.joining("\n")))
        .writeSpec();
    JsonNode report = Job.command(folder, "check", "spec.json").report();
    assertThat(report.path("read").asInt()).isLessThan(200_000);
    assertThat(report.path("estimatedRows").asInt()).isCloseTo(600_000, withinPercentage(10));
    assertThat(report.path("lastTime").asText()).isGreaterThan("2024-03-06");
  }

  @Test
  void manySmallCompressedFilesAreEstimatedByTheirSize() throws IOException {
    Job job = new Job(folder).writeSpec();
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(packed)) {
      gzip.write(Job.lines("d: 'a'").repeat(10).getBytes(UTF_8));
    }
    for (int n = 0; n < 200; n++) {
      job.file("in/" + n + ".json.gz", packed.toByteArray());
    }
    assertThat(Job.command(folder, "check", "spec.json").report().path("estimatedRows").asInt())
        .isEqualTo(2000);
  }

  @Test
  void wideRowsGoOnBelow() throws IOException {
    String value = "x".repeat(35);
    new Job(folder)
        .dimensions("'a', 'b', 'c'")
        .rows("a: '%1$sa', b: '%1$sb', c: '%1$sc'".formatted(value))
        .run()
        .report();
    String text = Job.command(folder, "inspect", "out", "--rows=1").out();
    assertThat(text).contains(value + "a", value + "b", value + "c");
    assertThat(text.lines()).allMatch(line -> line.length() <= 100);
  }

  @Test
  void aSpecComesFromStandardInputAndIsFilledIn() throws IOException {
    new Job(folder)
        .rows("d: 'a'", "ts: '2024-03-02', d: 'b'")
        .set("io", "inputSpec: {type: 'static', paths: '${folder}'}")
        .writeSpec();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    PrintStream printed = new PrintStream(out, true, UTF_8);
    Console console =
        new Console(
            folder,
            new ByteArrayInputStream(Files.readAllBytes(folder.resolve("spec.json"))),
            printed,
            printed,
            false,
            false,
            new Deployment.Embedded(CompletableFuture::new));

    assertThat(
            Main.execute(
                console, "check", "-", "--set", "folder=in", "--interval", "2024-03-02/P1D"))
        .isZero();
    assertThat(out.toString(UTF_8)).contains("\"processed\":1", "\"thrownAway\":1", "\"d\":\"b\"");
    assertThat(Job.command(folder, "run", "spec.json").err()).contains("--set folder=VALUE");
  }

  @Test
  void checkGoesOnAfterASpecThatFailsAndEndsWithTheWorstStatus() throws IOException {
    new Job(folder)
        .rows("d: 'a'", "ts: 'never'")
        .writeSpec()
        .file("other.json", "{\"type\": \"kill\"}");
    assertThat(Job.command(folder, "check", "spec.json").status()).isOne();
    Job.Result both = Job.command(folder, "check", "other.json", "spec.json");
    assertThat(both.status()).isEqualTo(2);
    assertThat(both.out().lines()).hasSize(2);
    assertThat(both.err()).contains("\"kill\" is not supported", "rows.json, line 2");
  }

  @Test
  void inspectShowsShardsColumnsAndRowsAndMarksWhatIsHidden() throws IOException {
    Job job = new Job(folder).rows("d: 'old'");
    job.run().report();
    job.rows(IntStream.range(0, 50).mapToObj(n -> "d: '\\u001b" + n + "'").toArray(String[]::new))
        .set("tuning", "partitionsSpec: {numShards: 2}")
        .run()
        .report();

    JsonNode table =
        Job.command(folder, "inspect", "out", "--json", "--rows=3").report().at("/tables/0");
    assertThat(table.path("rows").asInt()).isEqualTo(50);
    assertThat(table.path("segments"))
        .map(segment -> segment.path("hidden").asBoolean())
        .containsExactly(true, false, false);
    assertThat(table.at("/segments/1/columns/1/cardinality"))
        .isEqualTo(table.at("/segments/1/rows"));
    assertThat(table.path("columns"))
        .hasSize(3)
        .allMatch(column -> column.path("bytes").asInt() > 0);
    assertThat(table.at("/columns/1/cardinality").asInt()).isEqualTo(50);
    assertThat(table.path("firstRows")).hasSize(3);
    assertThat(Job.command(folder, "inspect", "out", "--rows=3").out())
        .contains("events: 50 rows in 2 segments", "#".repeat(20), "hidden", "about 50")
        .doesNotContain("\u001b");
    assertThat(Job.command(folder, "inspect", "in").err()).contains("holds no committed segment");
  }
}
