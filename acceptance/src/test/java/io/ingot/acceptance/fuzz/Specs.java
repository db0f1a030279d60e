package io.ingot.acceptance.fuzz;

import io.ingot.acceptance.harness.BareReader;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.TableFiles;
import io.ingot.acceptance.servers.Servers;
import io.ingot.job.plan.IngestPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** The specs that fuzzed rows are read with. Between them they use each kind of column. */
final class Specs {
  static final Path FOLDER = unchecked(() -> Servers.folder("fuzz"));

  static final List<IngestPlan> JSON =
      List.of(
          read(listed()),
          read(discovering()),
          read(
              listed()
                  .set(
                      "parse",
                      "flattenSpec: {fields: [{type: 'path', name: 'd', expr: '$.o.p[1].q'}]}")
                  .set(
                      "data",
                      "transformSpec: {transforms: [{name: 'x', expression: 'n * 2 + x'}]}")));
  static final List<IngestPlan> DELIMITED =
      Stream.of("csv", "tsv")
          .flatMap(
              format ->
                  Stream.of(listed(), discovering())
                      .map(
                          job ->
                              read(
                                  job.set(
                                      "parse",
                                      "format: '"
                                          + format
                                          + "', hasHeaderRow: true, listDelimiter: '|'"))))
          .toList();
  static final List<IngestPlan> AVRO = ofTables("avro_ocf");
  static final List<IngestPlan> PARQUET = ofTables("parquet");

  private Specs() {}

  private static List<IngestPlan> ofTables(String format) {
    return Stream.of(listed(), discovering())
        .map(job -> read(job.nativeSpec("type: 'local', files: ['in']", "type: '" + format + "'")))
        .toList();
  }

  private static Job listed() {
    return new Job(FOLDER)
        .dimensions(
            "'d', 'u', {type: 'long', name: 'n'}, {type: 'float', name: 'x'}, {type: 'auto', name: 'o'}")
        .metrics(
            """
        {type: 'longSum', name: 'sum', fieldName: 'n'}, {type: 'doubleMax', name: 'most', fieldName: 'x'}, {type: 'stringLast', name: 'last', fieldName: 'd'},
        {type: 'HLLSketchBuild', name: 'hll', fieldName: 'u'}, {type: 'thetaSketch', name: 'theta', fieldName: 'u'},
        {type: 'thetaSketch', name: 'built', fieldName: 's', isInputThetaSketch: true}, {type: 'HLLSketchMerge', name: 'merged', fieldName: 'h'},
        {type: 'hyperUnique', name: 'hyper', fieldName: 'y', isInputHyperUnique: true}, {type: 'unique', name: 'exact', fieldName: 'u'}""");
  }

  private static Job discovering() {
    return new Job(FOLDER).set("parse", "dimensionsSpec: {useSchemaDiscovery: true}");
  }

  private static IngestPlan read(Job job) {
    return unchecked(() -> BareReader.spec(job.writeSpec().folder().resolve("spec.json")));
  }

  static Path avroFile() throws IOException {
    Path file = FOLDER.resolve("seed.avro");
    TableFiles.avro(
        """
        {type: 'record', name: 'r', fields: [{name: 'ts', type: 'long'}, {name: 'd', type: ['null', 'string']}, {name: 'u', type: {type: 'array', items: 'int'}},
          {name: 'o', type: {type: 'map', values: 'double'}}, {name: 'x', type: {type: 'bytes', logicalType: 'decimal', precision: 4, scale: 2}}]}""",
        List.of(
            "{ts: 1709251200000, d: {string: 'a'}, u: [1, 2], o: {p: 1.5}, x: 'a'}",
            "{ts: 1709251200001, d: null, u: [], o: {}, x: 'b'}"),
        file);
    return file;
  }

  /** Has nulls, a dictionary, plain values, a decimal, a list and a struct. */
  static byte[] parquetBytes(String codec, String version) {
    Path file = FOLDER.resolve("seed.parquet");
    return unchecked(
        () -> {
          TableFiles.duckDb(
              """
              COPY (SELECT epoch_ms(1709251200000 + i) AS ts, nullif('v' || i %% 3, 'v0') AS d, 'é' || i AS e, i %% 2 AS n,
                (i / 4)::DECIMAL(30, 2) AS x, [i, NULL] AS u, {p: i::FLOAT} AS o FROM range(24) rows(i))
              TO '%s' (FORMAT parquet, COMPRESSION %s, PARQUET_VERSION %s)"""
                  .formatted(file, codec, version));
          return Files.readAllBytes(file);
        });
  }

  private static <T> T unchecked(Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
