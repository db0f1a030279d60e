package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import io.ingot.acceptance.harness.Segment;
import io.ingot.acceptance.harness.SegmentReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each case in {@code resources/conformance}, and compares with what Druid 33's index_hadoop
 * made of it.
 */
@Tag("system")
class ConformanceTest {
  private static final Path CASES = Path.of("src/test/resources/conformance");
  private static final Map<String, Double> TOLERANCES = Map.of("FLOAT", 1e-4, "DOUBLE", 1e-9);

  @TempDir Path folder;

  static List<String> cases() {
    return Stream.of(CASES.toFile().list()).sorted().toList();
  }

  @ParameterizedTest
  @MethodSource("cases")
  void givesTheSegmentsOfIndexHadoop(String name) throws IOException {
    FileUtils.copyDirectory(CASES.resolve(name).toFile(), folder.toFile());
    JsonNode options = Json.parse(Files.readString(folder.resolve("case.json")));

    Job.Result result = Job.command(folder, "run", "spec.json");

    if (options.path("mustFail").asBoolean()) {
      assertThat(result.status()).isEqualTo(1);
      options
          .path("errorMentions")
          .forEach(text -> assertThat(result.err()).contains(text.asText()));
      assertThat(new Job(folder).files("descriptor.json")).isEmpty();
      return;
    }
    assertThat(result.report().properties())
        .containsAll(Json.parse(Files.readString(folder.resolve("counters.json"))).properties());
    List<Segment> expected = expected();
    List<Segment> actual = SegmentReader.readAll(folder.resolve("out"));
    assertThat(actual)
        .allSatisfy(
            segment ->
                assertThat(segment.rows())
                    .hasSizeLessThanOrEqualTo(
                        options.path("maxSegmentRows").asInt(Integer.MAX_VALUE)));
    if (options.path("ignoreSharding").asBoolean()) {
      expected = List.of(asOne(expected));
      actual = List.of(asOne(actual));
    }
    assertThat(actual).hasSameSizeAs(expected);
    for (int i = 0; i < actual.size(); i++) {
      compareHeaders(
          expected.get(i).header(),
          actual.get(i).header(),
          options.path("ignoreDimensionOrder").asBoolean());
      compareRows(expected.get(i), actual.get(i));
    }
  }

  private List<Segment> expected() throws IOException {
    List<Segment> segments = new ArrayList<>();
    for (String line : Files.readString(folder.resolve("expected.jsonl")).split("\n")) {
      ObjectNode json = (ObjectNode) Json.parse(line);
      if (json.has("__time")) {
        segments.get(segments.size() - 1).rows().add(json);
      } else {
        segments.add(new Segment((ObjectNode) json.get("segment"), new ArrayList<>(), null));
      }
    }
    return segments;
  }

  /** Range boundaries are free, so only the kind of shard is compared. */
  private static Segment asOne(List<Segment> segments) {
    ObjectNode header = segments.get(0).header().deepCopy().without("rows");
    header.set("shardSpec", header.path("shardSpec").path("type"));
    return new Segment(
        header, segments.stream().flatMap(segment -> segment.rows().stream()).toList(), null);
  }

  private static void compareHeaders(
      ObjectNode expected, ObjectNode actual, boolean anyDimensionOrder) {
    // index_hadoop names a string dimension that is null throughout, but does not store it.
    List<String> stored = expected.path("dimensions").findValuesAsText("name");
    actual
        .withArray("dimensions")
        .removeIf(column -> !stored.contains(column.path("name").asText()));
    if (anyDimensionOrder) {
      for (String list : List.of("dimensions", "descriptorDimensions")) {
        assertThat(actual.remove(list)).containsExactlyInAnyOrderElementsOf(expected.remove(list));
      }
    }
    assertThat((Object) actual).isEqualTo(expected);
  }

  private static void compareRows(Segment expected, Segment actual) {
    Map<String, Double> tolerances = new HashMap<>();
    expected
        .header()
        .path("metrics")
        .forEach(
            metric ->
                tolerances.put(
                    metric.path("name").asText(),
                    TOLERANCES.getOrDefault(metric.path("type").asText(), 0.0)));
    List<ObjectNode> unmatched = new ArrayList<>(actual.rows());
    for (ObjectNode wanted : expected.rows()) {
      Optional<ObjectNode> match =
          unmatched.stream()
              .filter(
                  row ->
                      row.properties().stream()
                          .allMatch(
                              value ->
                                  same(
                                      wanted.path(value.getKey()),
                                      value.getValue(),
                                      tolerances.getOrDefault(value.getKey(), 0.0))))
              .findFirst();
      assertThat(match).as("%s among %s", wanted, unmatched).isPresent();
      unmatched.remove(match.get());
    }
    assertThat(unmatched).isEmpty();
  }

  private static boolean same(JsonNode expected, JsonNode actual, double tolerance) {
    if (expected.has("estimate")) {
      return same(expected.get("estimate"), actual.path("estimate"), 0.03);
    }
    if (expected.path("n").asInt() > 128) {
      double range = expected.path("max").asDouble() - expected.path("min").asDouble();
      return Stream.of("n", "min", "max").allMatch(key -> expected.get(key).equals(actual.get(key)))
          && Math.abs(expected.path("median").asDouble() - actual.path("median").asDouble())
              <= 0.05 * range;
    }
    if (tolerance > 0 && expected.isNumber() && actual.isNumber()) {
      return Math.abs(expected.asDouble() - actual.asDouble())
          <= tolerance * Math.max(1, Math.abs(expected.asDouble()));
    }
    return expected.isMissingNode() ? actual.isNull() : expected.equals(actual);
  }
}
