package io.ingot.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Segment;
import io.ingot.cli.Main;
import io.ingot.cli.report.Console;
import io.ingot.job.Deployment;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Specs as people really write them, and the command line around them. */
class SpecTest {
  private Job job;

  @BeforeEach
  void createJob(@TempDir Path folder) throws IOException {
    job = new Job(folder).rows("d: 'a', n: 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "granularity|segmentGranularity: null, queryGranularity: 'Hour', intervals: ['2024-03-01T00:00+08:00/P2W']",
        "granularity|queryGranularity: {type: 'none'}, rollup: 'true'",
        "tuning|partitionsSpec: {type: 'none', numShards: -1, targetPartitionSize: '5000000'}",
        "tuning|partitionsSpec: {type: 'dimension', targetPartitionSize: 10, partitionDimension: 'd', assumeGrouped: true}",
        "tuning|overwriteFiles: true, rowFlushBoundary: 5, jobProperties: {'mapreduce.map.memory.mb': 2048, x: true, 'mapreduce.map.java.opts': '-Duser.timezone=UTC'}",
        "parse|dimensionsSpec: {spatialDimensions: [], dimensionExclusions: []}",
        "parse|dimensionsSpec: null",
        "parse|dimensionsSpec: {dimensions: [{type: 'long', name: '__time'}, {type: 'STRING', name: 'd'}]}",
        "data|metricsSpec: []",
        "data|metricsSpec: [{type: 'quantilesDoublesSketchMerge', name: 's', fieldName: 'n'}]",
        "io|inputSpec: {type: 'static', paths: 'in\\\\/rows.json', inputFormat: 'org.apache.hadoop.mapreduce.lib.input.TextInputFormat'}",
        "task|hadoopDependencyCoordinates: ['org.apache.hadoop:hadoop-client:2.8.5'], context: {priority: 1}"
      })
  void runsWithoutAWord(String place, String keys) throws IOException {
    Job.Result result = job.set(place, keys).run();
    assertThat(result.err()).isEmpty();
    assertThat(job.output()).flatMap(Segment::rows).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "io|appendToExsting: true|appendToExisting",
        "io|dropexisting: true|dropExisting",
        "granularity|interval: '2024/2025'|intervals"
      })
  void aSlipInAKeyThatDecidesWhatIsReplacedIsRefused(String place, String keys, String meant)
      throws IOException {
    assertThat(job.set(place, keys).failure(2)).contains("is unknown; write \"" + meant + "\"");
  }

  @Test
  void aDimensionsSpecBesideTheParserWinsOverTheParsers() throws IOException {
    job.set("data", "timestampSpec: {column: 'ts'}, dimensionsSpec: {dimensions: ['e']}");

    assertThat(job.rows("d: 'a', e: 'b'").stored())
        .singleElement()
        .satisfies(row -> assertThat(row.path("e").asText()).isEqualTo("b"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "granularity|queryGranulrity: 'day'|spec.dataSchema.granularitySpec.queryGranulrity is ignored; the nearest known key is \"queryGranularity\"",
        "tuning|buildV9Directly: true|spec.tuningConfig.buildV9Directly",
        "tuning|partitionsSpec: {assumeGrouped: true}|spec.tuningConfig.partitionsSpec.assumeGrouped",
        "parse|dimensionsSpec: {dimensions: [{type: 'LONG', name: 'd'}, {type: 'BIGINT', name: 'n'}]}|\"n\" has \"BIGINT\", where \"long\" was",
        "tuning|partitionsSpec: {type: 'range', partitionDimensions: ['d', 'n']}|\"n\" is not a dimension",
        "task|owner: 'x'|unknown key owner",
        "data|metricsSpec: [{type: 'HLLSketchBuild', name: 'h', fieldName: 'n', lgk: 4}]|metricsSpec[0].lgk is ignored; the nearest known key is \"lgK\"",
        "data|transformSpec: {filter: {type: 'and', fields: [{type: 'bound', dimension: 'd', lower: 'a', uper: 'b'}]}}|filter.fields[0].uper is ignored; the nearest known key is \"upper\"",
        "tuning|jobProperties: {'mapreduce.map.java.opts': '-Xmx1g -Duser.timezone=Asia/Shanghai'}|Asia/Shanghai"
      })
  void runsWithOneWarning(String place, String keys, String warning) throws IOException {
    Job.Result result = job.set(place, keys).run();
    assertThat(result.status()).isZero();
    assertThat(result.err().lines())
        .singleElement()
        .asString()
        .startsWith("warning: ")
        .contains(warning);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "parse|format: null, type: 'json'|parseSpec.format is missing",
        "parse|format: 'xml'|\"xml\" is not supported",
        "parse|format: 'csv'|columns is missing",
        "parse|timestampSpec: {format: 'yyyy-bb'}|timestampSpec.format",
        "parse|dimensionsSpec: {spatialDimensions: [{dimName: 'x', dims: ['a', 'b', 'c']}]}|two coordinates",
        "parse|dimensionsSpec: {dimension: ['d']}|rename the key",
        "parse|dimensionsSpec: {dimensions: ['d', {type: 'long', name: '__time'}]}|unless forceSegmentSortByTime",
        "parse|dimensionsSpec: {dimensions: ['__time']}|must be written as",
        "parse|dimensionsSpec: {dimensions: ['index.drd']}|a file inside a segment",
        "data|metricsSpec: [{type: 'count', name: 'p/d'}], projections: [{name: 'p', groupingColumns: ['d']}]|stored as \"p/d\"",
        "parse|dimensionsSpec: {dimensions: ['count']}|so is another column",
        "parse|dimensionsSpec: {dimensions: ['a,b']}|no comma",
        "parse|flattenSpec: {fields: [{type: 'jq', name: 'x', expr: '.['}]}|fields[0].expr",
        "data|parser: {type: 'thrift'}|\"thrift\" is not supported",
        "data|dataSource: '../up'|dataSource",
        "data|metricsSpec: [{type: 'sum', name: 'x'}]|\"sum\", which is not supported",
        "data|metricsSpec: [{type: 'longSum', name: 'x'}]|metricsSpec[0]",
        "data|metricsSpec: [{type: 'HLLSketchBuild', name: 'x', fieldName: 'n', lgK: 30}]|metricsSpec[0]",
        "data|transformSpec: {transforms: [{type: 'expression', name: 'x', expression: 'nope(d)'}]}|nope",
        "data|transformSpec: {filter: {type: 'javascript'}}|\"javascript\"",
        "data|transformSpec: {filter: {type: 'selecter'}}|\"selecter\"",
        "granularity|segmentGranularity: 'fortnight'|\"fortnight\" is not supported",
        "granularity|intervals: ['2024-03-01']|intervals[0]",
        "io|inputSpec: {type: 'hive'}|\"hive\" is not supported",
        "io|segmentOutputPath: null|--output",
        "tuning|partitionsSpec: {type: 'sized'}|\"sized\" is not supported",
        "tuning|partitionsSpec: {numShards: 2, partitionDimensions: ['D']}|the nearest dimension is \"d\"",
        "tuning|indexSpec: {bitmap: {type: 'consise'}}|\"consise\" is not supported"
      })
  void isRefusedBeforeAnyWork(String place, String keys, String cause) throws IOException {
    assertThat(job.set(place, keys).failure(2)).contains(cause);
    assertThat(job.folder().resolve("out")).doesNotExist();
  }

  @Test
  void malformedJsonIsNamedByLine() throws IOException {
    job.file("bad.json", "{\n\"type\": hunter2}");
    Job.Result result = Job.command(job.folder(), "run", "bad.json");
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("bad.json, line 2").doesNotContain("hunter2");
  }

  @Test
  void settingsComeFromAFileThenFromOptions() throws IOException {
    job.file("config.yaml", "ingot:\n  output: from-file\n");
    assertThat(job.run("--config=config.yaml").report().path("output").asText())
        .endsWith("from-file/events");
    assertThat(
            job.run("--config=config.yaml", "-D", "ingot.output=from-d")
                .report()
                .path("output")
                .asText())
        .endsWith("from-d/events");
    assertThat(job.run("-Dingot.ouput=x").err())
        .contains("the nearest known setting is \"ingot.output\"");
    assertThat(job.run("--parallelism=0").status()).isEqualTo(2);
  }

  @Test
  void theExampleRunsAndATerminalGetsATable() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Console terminal =
        new Console(
            Path.of("..").toAbsolutePath(),
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8),
            true,
            true,
            new Deployment.Embedded(CompletableFuture::new));

    assertThat(
            Main.execute(
                terminal,
                "run",
                "examples/quickstart/spec.json",
                "--output",
                job.folder().toString()))
        .isZero();

    assertThat(out.toString(UTF_8))
        .containsPattern("Rows read +400\n")
        .containsPattern("Segments +4 ");
    assertThat(err.toString(UTF_8)).contains("1/3 reading").doesNotContain("warning");
  }
}
