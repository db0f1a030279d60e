package io.ingot.acceptance;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as people really have them. */
@Tag("system")
class FilesTest {
  private static final String BOM = "\uFEFF";

  private Job job;

  @BeforeEach
  void createJob(@TempDir Path folder) {
    job = new Job(folder);
  }

  private void assertValues(String... values) throws IOException {
    List<JsonNode> expected =
        Arrays.stream(values).map(value -> Json.parse("{d: " + value + ", count: 1}")).toList();
    assertThat(job.stored()).isEqualTo(expected);
    assertThat(job.stored("-Dingot.split-size=7")).isEqualTo(expected);
  }

  private static byte[] joined(String codec, String... texts) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (String text : texts) {
      try (OutputStream out =
          new CompressorStreamFactory().createCompressorOutputStream(codec, bytes)) {
        out.write(text.getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @CsvSource({"gz, GZ", "bzip2, bz2", "zstd, zst", "xz, Xz"})
  void joinedStreamsAreReadToTheEndAndACutOneFails(String codec, String suffix) throws IOException {
    byte[] bytes = joined(codec, Job.lines("d: 'a'").repeat(20_000), Job.lines("d: 'b'"));

    assertThat(job.file("in/a." + suffix, Arrays.copyOf(bytes, bytes.length - 9)).failure(1))
        .contains("cannot read", "a." + suffix);
    assertThat(job.file("in/a." + suffix, bytes).stored())
        .isEqualTo(Json.list("{d: 'a', count: 20000}", "{d: 'b', count: 1}"));
  }

  @Test
  void aCompressedFileWithoutItsSuffixSaysSo() throws IOException {
    assertThat(job.file("in/a.json", joined("gz", Job.lines("d: 'a'"))).failure(1))
        .contains("a.json", "suffix");
    assertThat(job.file("in/b.snappy", "").failure(1)).contains("b.snappy", "not supported");
  }

  @Test
  void aFileMatchedTwiceIsReadOnce() throws IOException {
    job.file("in/a:1 [x].json", Job.lines("d: 'a'"))
        .set(
            "io",
            "inputSpec: {type: 'multi', children: [{type: 'static', paths: 'in/*.json,in/../in/a*'}, {type: 'static', paths: 'link'}]}");
    Files.createSymbolicLink(job.folder().resolve("link"), job.folder().resolve("in"));
    assertValues("'a'");
  }

  @Test
  void foldersAreReadWithTheirSubfoldersButNotTheOutput() throws IOException {
    job.file("in/a", Job.lines("d: 'a'"))
        .file("in/deeper/b", Job.lines("d: 'b'"))
        .file("in/_temporary/c", "junk");
    job.run("--output=in/out").report();
    assertThat(job.run("--output=in/out").report().path("processed").asInt()).isEqualTo(2);
  }

  @Test
  void missingTimeFoldersGetAWarning() throws IOException {
    job.set("granularity", "intervals: ['2024-03-01/2024-03-03']")
        .file("in/2024/03/01/part", Job.lines("d: 'a'"))
        .set(
            "io",
            "inputSpec: {type: 'granularity', dataGranularity: 'day', inputPath: 'in', filePattern: '.*', pathFormat: 'yyyy/MM/dd'}");
    Job.Result result = job.run();
    assertThat(result.report().path("processed").asInt()).isOne();
    assertThat(result.err()).contains("warning: 1 of 2 input folders missing", "2024/03/02");
  }

  @Test
  void jsonMayHaveBlankLinesMarksAndJoinedObjects() throws IOException {
    job.file(
        "in/a",
        BOM
            + Job.lines("d: 'a'").strip()
            + Job.lines("d: 'b'").strip()
            + "\r\n\n  \n"
            + BOM
            + Job.lines("d: 'c'")
            + "\n");
    assertValues("'a'", "'b'", "'c'");
  }

  @Test
  void aFeatureSpecLoosensJson() throws IOException {
    job.set("parse", "featureSpec: {ALLOW_SINGLE_QUOTES: true, ALLOW_COMMENTS: true}")
        .file("in/a", "// exported\n{'ts': '2024-03-01', 'd': 'a'}");
    assertValues("'a'");
  }

  @Test
  void aQuotedLineBreakStaysInItsRow() throws IOException {
    job.csv("'ts', 'd', 'n'")
        .file("in/a.csv", "2024-03-01,\"a\n2024-03-01,b\",1\n2024-03-01,c\rd,1\n");
    assertValues("'a\\n2024-03-01,b'", "'c\\rd'");
  }

  @Test
  void aStrayQuoteCostsOneRow() throws IOException {
    job.csv("'ts', 'd'").file("in/a.csv", "2024-03-01,\"a\n2024-03-01,b\n2024-03-01,\"c\"\n");
    assertThat(job.failure(1)).contains("a.csv, line 1", "not closed");
    job.set("tuning", "maxParseExceptions: 1");
    assertValues("'b'", "'c'");
  }

  @Test
  void eachFileHasItsOwnHeader() throws IOException {
    job.set("parse", "format: 'csv', hasHeaderRow: true")
        .file("in/1.csv", BOM + "ts,d\r\n2024-03-01,a\r\n,\r\n" + BOM + "ts,d\r\n2024-03-01,b\r\n")
        .file("in/2.csv", BOM + "\"d\",ts\nc,2024-03-01");
    assertValues("'a'", "'b'", "'c'");
  }

  @Test
  void aParserHasAnEncodingAndItsHeaderBeatsItsColumns() throws IOException {
    job.csv("'ts', 'd'")
        .set("parse", "hasHeaderRow: true")
        .set("parser", "encoding: 'UTF-16'")
        .file("in/a.csv", "d,ts\né,2024-03-01\n".getBytes(UTF_16));
    assertValues("'é'");
  }

  @Test
  void titleRowsCanBeSkippedAndADelimiterIsPlainText() throws IOException {
    job.set(
            "parse",
            "format: 'tsv', delimiter: '||', listDelimiter: '+', skipHeaderRows: 2, hasHeaderRow: true")
        .file("in/a", "Report\n\nts||d\n2024-03-01||a|b+c\n");
    assertValues("['a|b', 'c']");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hasHeaderRow: true", "skipHeaderRows: 1"})
  void aFileOfCarriageReturnsDoesNotPassForAHeader(String header) throws IOException {
    job.csv("'ts', 'd'")
        .set("parse", header)
        .file("in/good.csv", "ts,d\n2024-03-01,a\n")
        .file("in/mac.csv", "ts,d\r2024-03-01,b\r");

    assertThat(job.failure(1)).contains("mac.csv", "carriage return");
  }

  @Test
  void linesThatEndInACarriageReturnAloneAreRefused() throws IOException {
    assertThat(job.csv("'ts', 'd'").file("in/a.csv", "2024-03-01,a\r2024-03-01,b\r").failure(1))
        .contains("a.csv", "carriage return");
  }

  @ParameterizedTest
  @ValueSource(strings = {"+", "\\\\+"})
  void aRegexMayHaveAbsentGroupsAndLists(String listDelimiter) throws IOException {
    job.set(
            "parse",
            "format: 'regex', pattern: '([^ ]+)(?: (.*))?', columns: ['ts', 'd'], listDelimiter: '"
                + listDelimiter
                + "'")
        .file("in/a", "2024-03-01\n2024-03-01 a+b\n");
    assertValues("null", "['a', 'b']");
  }
}
