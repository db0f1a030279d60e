package io.ingot.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every row is accounted for, and every bad one is named. */
@Tag("system")
class BadRowsTest {
  private Job job;

  @BeforeEach
  void createJob(@TempDir Path folder) {
    job = new Job(folder).metrics("{type: 'longSum', name: 'sum', fieldName: 'n'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "n: '1,5'|\"n\": \"1,5\"",
        "n: 'NaN'|\"n\": \"NaN\"",
        "n: 1e19|overflow",
        "n: [1, 2]|not a number",
        "d: {k: [1]}|flattenSpec",
        "d: [['p']]|flattenSpec",
        "ts: 1709287200|posix",
        "ts: '20240301'|yyyyMMdd",
        "ts: 1709287200000000000|years",
        "ts: null|no timestamp"
      })
  void aBadValueIsNamedWithFileAndLine(String row, String reason) throws IOException {
    job.rows("d: 'a'", row);
    assertThat(job.failure(1)).contains("rows.json, line 2: ", reason, "ignoreInvalidRows");
  }

  @Test
  void textThatIsNotUnicodeIsABadRow() throws IOException {
    assertThat(job.file("in/a", Job.lines("d: 'é'").getBytes(ISO_8859_1)).failure(1))
        .contains("line 1", "UTF-8");
    assertThat(job.csv("'ts', 'd'").file("in/a", "2024-03-01,é".getBytes(ISO_8859_1)).failure(1))
        .contains("line 1", "UTF-8");
  }

  @Test
  void theBooksBalanceAndRejectsAreKept() throws IOException {
    job.set("tuning", "ignoreInvalidRows: true")
        .set("data", "transformSpec: {filter: {type: 'selector', dimension: 'd', value: 'a'}}")
        .file(
            "in/a.json",
            Job.lines("d: 'a', n: 1") + "\n{\"cut\n" + Job.lines("d: 'b'", "d: 'a', n: 'x'"));

    Job.Result result = job.run("-Dingot.split-size=40");

    assertThat(result.report().properties())
        .containsAll(
            Json.parse(
                    "{read: 4, processed: 1, processedWithError: 1, thrownAway: 1, unparseable: 1}")
                .properties());
    Path rejects = Path.of(result.report().at("/rejects/0").asText());
    assertThat(rejects).hasParent(job.folder().resolve("out/events"));
    assertThat(result.err()).contains("2 bad rows", rejects.toString());
    assertThat(Files.readAllLines(rejects))
        .map(Json::parse)
        .allSatisfy(reject -> assertThat(reject.path("file").asText()).endsWith("in/a.json"))
        .map(
            reject ->
                reject.path("line")
                    + " "
                    + reject.path("kept")
                    + " "
                    + reject.path("reason").asText().substring(0, 9)
                    + " "
                    + reject.path("row").asText().substring(0, 5))
        .containsExactlyInAnyOrder("3 false not valid {\"cut", "5 true field \"n\" {\"ts\"");
  }

  @Test
  void theLimitOnBadRowsHoldsForTheWholeJob() throws IOException {
    for (int file = 0; file < 4; file++) {
      job.file("in/" + file, Job.lines("") + "bad\n");
    }
    assertThat(
            job.set("tuning", "maxParseExceptions: 3")
                .failure(1, "--parallelism=4", "-Dingot.split-size=100"))
        .contains("line 2", "4 bad rows", "allows 3");
    assertThat(
            job.set("tuning", "maxParseExceptions: 4").run().report().path("unparseable").asInt())
        .isEqualTo(4);
  }

  @Test
  void whenNoRowSurvivesTheJobSaysWhy() throws IOException {
    job.set("granularity", "intervals: ['2024-04-01/P1M']").rows("d: 'a', n: 1");
    assertThat(job.failure(1))
        .contains(
            "1 row read",
            "1 outside the intervals 2024-04-01",
            "from 2024-03-01T01:00:00.000Z to 2024-03-01T01:00:00.000Z");
    assertThat(job.file("in/rows.json", "").failure(1)).contains("0 rows read");
  }

  @Test
  void aFieldThatNoRowHasFailsTheJobIfTheInputSpellsItOtherwise() throws IOException {
    job.dimensions("'country'").set("tuning", "ignoreInvalidRows: true");

    assertThat(job.rows("Country: 'US', n: 1").failure(1)).contains("\"country\"", "\"Country\"");
    assertThat(job.rows("county: 'US', n: 1").run().err().lines())
        .containsExactly(
            "warning: no row has the field \"country\"; the nearest field in the input is \"county\"");
  }

  @Test
  void oneFileWhoseHeaderSpellsAFieldOtherwiseFailsTheJob() throws IOException {
    job.nativeSpec("type: 'local', baseDir: 'in'", "type: 'csv', findColumnsFromHeader: true")
        .file("in/a.csv", "ts,d,n\n2024-03-01,x,1\n")
        .file("in/b.csv", "ts,d, N\n2024-03-01,y,1\n");

    assertThat(job.failure(1)).contains("b.csv lacks the field \"n\"", "\" N\"");
  }

  @Test
  void aNativeSpecToleratesOneBadRowInAHundred() throws IOException {
    job.nativeSpec("type: 'local', baseDir: 'in'", "type: 'json'")
        .set("tuning", "maxParseExceptions: 2147483647")
        .file("in/a", Job.lines("d: 'a', n: 1").repeat(98) + Job.lines("n: 'x'", "ts: '1/6/25'"));

    assertThat(job.failure(1)).contains("2 of 100 rows are bad", "line 99", "maxParseExceptions");
    assertThat(Job.command(job.folder(), "check", "spec.json").status()).isEqualTo(1);
    assertThat(job.file("in/b", Job.lines("n: 1").repeat(100)).run().report().path("read").asInt())
        .isEqualTo(200);
  }

  @Test
  void joiningNumericTextIntoANumberFailsWhateverTheLimit() throws IOException {
    job.csv("'ts', 'a', 'd'")
        .set("tuning", "ignoreInvalidRows: true")
        .set(
            "data",
            "transformSpec: {transforms: [{type: 'expression', name: 'n', expression: 'a + d'}]}")
        .file("in/a.csv", "2024-03-01,1,2\n");

    assertThat(job.failure(1)).contains("a.csv, line 1", "cast(\"a\", 'DOUBLE')");
  }

  @Test
  void addingNumericTextGetsAWarning() throws IOException {
    job.csv("'ts', 'n'")
        .set(
            "data",
            "transformSpec: {transforms: [{type: 'expression', name: 'd', expression: 'n + n'}]}")
        .file("in/a.csv", "2024-03-01,2\n");
    assertThat(job.run().err()).contains("warning", "joins \"n\" + \"n\" as text");
  }

  @Test
  void aRowPastTheSizeLimitIsRefusedAndTheNextIsRead() throws IOException {
    String longest =
        Job.lines("d: '%s'").formatted("x".repeat((16 << 20) - Job.lines("d: ''").length()));
    job.file("in/a", longest + " " + longest + Job.lines("n: 1") + "bad");
    assertThat(job.failure(1, "--parallelism=1")).contains("line 2", "16 MB");

    JsonNode report = job.set("tuning", "ignoreInvalidRows: true").run().report();
    assertThat(report.path("processed").asInt()).isEqualTo(2);
    assertThat(Files.readAllLines(Path.of(report.at("/rejects/0").asText())))
        .map(line -> Json.parse(line).path("line").asInt())
        .containsExactlyInAnyOrder(2, 4);
  }
}
