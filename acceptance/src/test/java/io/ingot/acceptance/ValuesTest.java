package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.quantiles.DoublesSketch;
import org.apache.datasketches.quantiles.UpdateDoublesSketch;
import org.apache.datasketches.theta.UpdateSketch;
import org.apache.druid.hll.HyperLogLogCollector;
import org.apache.druid.hll.HyperLogLogHash;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Values and rollup, where other indexers have gone wrong. Each runs with usual and with tiny
 * buffers.
 */
class ValuesTest {
  private static final String SUM = "{type: 'longSum', name: 'sum', fieldName: 'n'}";

  private Job job;

  @BeforeEach
  void createJob(@TempDir Path folder) {
    job = new Job(folder);
  }

  private void assertStored(String... rows) throws IOException {
    assertThat(job.stored()).containsExactlyElementsOf(Json.list(rows));
    assertThat(job.stored(Job.TINY_BUFFERS)).containsExactlyElementsOf(Json.list(rows));
  }

  @Test
  void aNullInAListIsARealNullAndAColumnOfNullsExists() throws IOException {
    job.dimensions("'tags', 'note'").rows("tags: ['x', null], note: null");
    assertStored("{tags: [null, 'x'], note: null, count: 1}");
  }

  @Test
  void equalListsRollUpWhereverTheyMeet() throws IOException {
    job.rows(
        "d: ['p', 'q']", "d: ['a', 'c']", "d: ['a', 'b', 'd']", "d: ['p', 'q']", "d: ['a', 'c']");
    assertStored(
        "{d: ['a', 'b', 'd'], count: 1}", "{d: ['a', 'c'], count: 2}", "{d: ['p', 'q'], count: 2}");
  }

  @Test
  void aNullLongSortsFirstAndStaysNull() throws IOException {
    job.dimensions("{type: 'long', name: 'd'}")
        .metrics(SUM)
        .rows("d: -7, n: 0", "d: -3", "d: null", "d: -3, n: null");
    assertStored("{d: null, sum: null}", "{d: -7, sum: 0}", "{d: -3, sum: null}");
  }

  @Test
  void sparseColumnsKeepTheOrderOfTheSpec() throws IOException {
    job.dimensions("'z', 'm', 'a'")
        .file("in/1", Job.lines("z: '1', m: '1'", "m: '2'"))
        .file("in/2", Job.lines("m: '1', a: '1'", "m: '2'"));
    assertStored(
        "{z: null, m: '1', a: '1', count: 1}",
        "{z: null, m: '2', a: null, count: 2}",
        "{z: '1', m: '1', a: null, count: 1}");
    assertThat(job.output().get(0).descriptor().path("dimensions").asText()).isEqualTo("z,m,a");
  }

  @Test
  void decimalTextIsCutToALong() throws IOException {
    job.csv("'ts', 'd', 'n'").metrics(SUM).file("in/a.csv", "2024-03-01,x,4.0\n2024-03-01,x,2.9\n");
    assertStored("{d: 'x', sum: 6}");
  }

  @Test
  void equalValuesInOtherSpellingsShareAShard() throws IOException {
    job.dimensions("{type: 'long', name: 'd'}")
        .set("tuning", "partitionsSpec: {numShards: 7}")
        .rows("d: 7", "d: '07'", "d: 7.0");
    assertStored("{d: 7, count: 3}");
  }

  @Test
  void aHugeWholeNumberKeepsItsDigitsAsText() throws IOException {
    job.rows("d: 12345678901234567890123");
    assertStored("{d: '12345678901234567890123', count: 1}");
  }

  @Test
  void aSumPast64BitsIsStoredAsSeveralRows() throws IOException {
    job.metrics(SUM).rows("n: 9223372036854775807", "n: 1");
    assertStored("{d: null, sum: 4611686018427387904}", "{d: null, sum: 4611686018427387904}");
  }

  @Test
  void aMergeFormReadsTheFieldThatItNames() throws IOException {
    job.metrics("{type: 'quantilesDoublesSketchMerge', name: 's', fieldName: 'n'}")
        .rows("n: 1", "n: 2");
    List<JsonNode> merged = job.stored();
    assertThat(merged)
        .isEqualTo(
            job.metrics("{type: 'quantilesDoublesSketch', name: 's', fieldName: 'n'}").stored());
  }

  @Test
  void aSumThatComesBackInside64BitsIsRightInAnyOrder() throws IOException {
    job.metrics(SUM)
        .rows(
            "n: 9223372036854775807", "n: 9223372036854775807", "n: -9223372036854775807", "n: -7");
    assertStored("{d: null, sum: 9223372036854775800}");
  }

  @Test
  void tiesInFirstAndLastBreakByValue() throws IOException {
    job.metrics(
            """
        {type: 'stringFirst', name: 'a', fieldName: 's', maxStringBytes: 2}, {type: 'stringLast', name: 'b', fieldName: 's'},
        {type: 'doubleFirst', name: 'c', fieldName: 'n', timeColumn: 't'}""")
        .rows("s: 'z', t: 5", "s: 'aé', n: 2.5, t: 5", "n: -1.5, t: 5", "n: -9, t: 6");
    assertStored(
        "{d: null, a: {time: 1709254800000, value: 'a'}, b: {time: 1709254800000, value: 'z'}, c: {time: 5, value: -1.5}}");
  }

  @Test
  void aFilterSeesEachElementOfAnArrayThatATransformMakes() throws IOException {
    job.set(
            "data",
            """
        transformSpec: {transforms: [{type: 'expression', name: 'd', expression: "string_to_array(s, ' ')"}],
        filter: {type: 'in', dimension: 'd', values: ['b']}}""")
        .rows("s: 'a b'", "s: 'a c'");
    assertStored("{d: ['a', 'b'], count: 1}");
  }

  @Test
  void listedAndDiscoveredDimensionsHashTogether() throws IOException {
    job.set(
            "parse",
            "dimensionsSpec: {dimensions: ['m'], includeAllDimensions: true}, flattenSpec: {fields: [{type: 'path', name: 'k', expr: '$.o.k'}]}")
        .set("tuning", "partitionsSpec: {numShards: 5, partitionDimensions: ['z']}")
        .rows("z: 1, m: 2, o: {k: 3}", "o: {k: 3}, m: 2, z: 1");
    assertStored("{m: '2', k: '3', z: '1', count: 2}");
  }

  @Test
  void prebuiltSketchesMerge() throws IOException {
    job.metrics(
            """
        {type: 'HLLSketchMerge', name: 'hll', fieldName: 'h'}, {type: 'thetaSketch', name: 'theta', fieldName: 't', isInputThetaSketch: true},
        {type: 'hyperUnique', name: 'hyper', fieldName: 'u', isInputHyperUnique: true}, {type: 'quantilesDoublesSketch', name: 'quantiles', fieldName: 'q'}""")
        .rows(sketches(1, 2, 3), sketches(3, 4), "h: null, t: '', q: '9'");
    assertStored(
        "{d: null, hll: {estimate: 4}, theta: {estimate: 4}, hyper: {estimate: 4}, quantiles: {n: 6, min: 1.0, median: 3.0, max: 9.0}}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "type: 'HLLSketchMerge'",
        "type: 'thetaSketch', isInputThetaSketch: true",
        "type: 'hyperUnique', isInputHyperUnique: true",
        "type: 'quantilesDoublesSketch'"
      })
  void aDamagedSketchIsABadValue(String metric) throws IOException {
    job.metrics("{name: 'm', fieldName: 's', " + metric + "}").rows("s: 'AgMDAAAazJP/////'");
    assertThat(job.failure(1)).contains("rows.json, line 1", "Base64");
  }

  private static String sketches(int... items) {
    HllSketch hll = new HllSketch(12);
    UpdateSketch theta = UpdateSketch.builder().build();
    HyperLogLogCollector hyper = HyperLogLogCollector.makeLatestCollector();
    UpdateDoublesSketch quantiles = DoublesSketch.builder().build();
    for (int item : items) {
      hll.update(item);
      theta.update(item);
      hyper.add(HyperLogLogHash.getDefault().hash("" + item));
      quantiles.update(item);
    }
    Base64.Encoder base64 = Base64.getEncoder();
    return "h: '%s', t: '%s', u: '%s', q: '%s'"
        .formatted(
            base64.encodeToString(hll.toCompactByteArray()),
            base64.encodeToString(theta.compact().toByteArray()),
            base64.encodeToString(hyper.toByteArray()),
            base64.encodeToString(quantiles.toByteArray(true)));
  }
}
