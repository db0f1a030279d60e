package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import io.ingot.acceptance.harness.Segment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code index_parallel} specs, typed dimensions and lookups. */
@Tag("system")
class NativeSpecTest {
  private Job job;

  @BeforeEach
  void createJob(@TempDir Path folder) {
    job = new Job(folder);
  }

  @Test
  void localAndInlineSourcesCombineAndABadRowNamesItsSource() throws IOException {
    job.file("in/sub/a[1].csv", "ts,d\n2024-03-01,file\n")
        .file("in/notes.txt", "no rows")
        .file("{x},y.csv", "d,ts\nlisted,2024-03-01\n")
        .nativeSpec(
            "type: 'combining', delegates: [{type: 'local', baseDir: 'in', filter: '*.csv', files: ['{x},y.csv']}, {type: 'inline', data: '\\nts,d\\n2024-03-01,inline\\nnever,bad'}]",
            "type: 'csv', findColumnsFromHeader: true")
        .set("tuning", "maxParseExceptions: 1");
    assertThat(job.stored())
        .map(row -> row.path("d").asText())
        .containsExactly("file", "inline", "listed");
    assertThat(Files.readString(job.files("rejects-.*").get(0)))
        .contains("\"file\":\"inline data\",\"line\":4");
  }

  @Test
  void dynamicPartitionsAreNumberedAndStayBelowTheirMaximum() throws IOException {
    job.rows(IntStream.range(0, 5000).mapToObj(n -> "d: " + n).toArray(String[]::new))
        .nativeSpec("type: 'local', baseDir: 'in'", "type: 'json'")
        .set(
            "tuning",
            "type: 'index_parallel', maxNumConcurrentSubTasks: 4, partitionsSpec: {type: 'dynamic', maxRowsPerSegment: 2000}");
    assertThat(job.segments())
        .hasSize(3)
        .allSatisfy(
            segment -> {
              assertThat(segment.shardSpec().path("type").asText()).isEqualTo("numbered");
              assertThat(segment.rows()).hasSizeLessThanOrEqualTo(2000);
            });
    assertThat(job.run().err()).isEmpty();
  }

  @Test
  void discoveryKeepsEachFieldsTypeAndEqualValuesRollUp() throws IOException {
    job.set(
            "parse",
            "dimensionsSpec: {useSchemaDiscovery: true, dimensions: [{type: 'auto', name: 'cast', castToType: 'ARRAY<LONG>'}]}")
        .rows(
            "s: 'a', n: 1, x: 1.5, on: true, list: ['q', 'p'], o: {a: 1, b: [{c: 2}]}, cast: ['7']",
            "s: 'a', n: 1, x: 1.5, on: true, list: ['q', 'p'], o: {a: 1, b: [{c: 2}]}, cast: 7",
            "s: 'b', list: []");
    for (String[] options : List.of(new String[0], Job.TINY_BUFFERS)) {
      Segment segment = job.segments(options).get(0);
      assertThat(segment.header().path("dimensions"))
          .map(column -> column.path("name").asText() + " " + column.path("type").asText())
          .containsExactly(
              "cast ARRAY<LONG>",
              "list ARRAY<STRING>",
              "n LONG",
              "o COMPLEX<json>",
              "on LONG",
              "s STRING",
              "x DOUBLE");
      assertThat(segment.rows())
          .map(row -> (JsonNode) row.without("__time"))
          .containsExactlyInAnyOrderElementsOf(
              Json.list(
                  "{cast: [7], list: ['q', 'p'], n: 1, o: {a: 1, b: [{c: 2}]}, on: 1, s: 'a', x: 1.5, count: 2}",
                  "{cast: null, list: [], n: null, o: null, on: null, s: 'b', x: null, count: 1}"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "map.json|{\"JP\": \"Japan\", \"FR\": \"France\"}",
        "map.CSV|\uFEFFJP,Japan~~FR,\"France\"~",
        "map.tsv|JP\tJapan~FR\tFrance"
      })
  void transformsAndFiltersReadLookups(String file, String contents) throws IOException {
    job.file(file, contents.replace("~", "\r\n"))
        .rows("c: 'JP'", "c: 'FR'", "c: 'XX'")
        .set(
            "data",
            "transformSpec: {transforms: [{name: 'd', expression: \"lookup(c, 'names', 'unknown')\"}], filter: {type: 'expression', expression: \"nvl(lookup(c, 'names'), '') != 'France'\"}}");
    assertThat(job.failure(2)).contains("the lookup \"names\" is unknown");
    assertThat(job.stored("-Dingot.lookups.names=" + file))
        .map(row -> row.path("d").asText())
        .containsExactly("Japan", "unknown");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "JP;Japan|row 1 must be a key and a value",
        "JP,Japan,x|row 1 must be",
        "JP, Japan|a space around",
        "~|is empty",
        "JP,Japan~JP,Nippon|two values"
      })
  void anAmbiguousLookupIsRefused(String contents, String message) throws IOException {
    assertThat(
            job.rows("")
                .file("map.csv", contents.replace('~', '\n'))
                .failure(2, "-Dingot.lookups.names=map.csv"))
        .contains("map.csv", message);
  }
}
