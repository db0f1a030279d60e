package io.ingot.acceptance.benchmark;

import static io.ingot.acceptance.benchmark.Workloads.with;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import io.ingot.acceptance.servers.HiveServer;
import io.ingot.acceptance.servers.Servers;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * {@code wiki} into Pinot and Hive, against their own writers. Those do no rollup, so neither does
 * Ingot.
 */
record TargetCases(Workloads workloads, String heap, int runs) {
  private static final List<String> METRICS = List.of("added", "deleted", "delta");
  private static final int BUCKETS = 8;

  private static ObjectNode spec(Path folder) throws IOException {
    ObjectNode spec =
        with(
            Workloads.spec(folder),
            "/spec/dataSchema/granularitySpec",
            "rollup: false, queryGranularity: 'none'");
    spec.withArray("/spec/dataSchema/metricsSpec")
        .removeIf(metric -> !METRICS.contains(metric.path("name").asText()));
    return spec;
  }

  private static String columns(ObjectNode spec, String dimension, String metric) {
    return Stream.concat(
            spec.at("/spec/dataSchema/parser/parseSpec/dimensionsSpec/dimensions")
                .valueStream()
                .map(name -> dimension.formatted(name.asText())),
            METRICS.stream().map(metric::formatted))
        .filter(column -> !column.isEmpty())
        .collect(Collectors.joining(", "));
  }

  void pinot() throws Exception {
    Path folder = workloads.folder("wiki");
    ObjectNode spec = spec(folder);
    Files.writeString(
        folder.resolve("schema.json"),
        Json.parse(
                """
        {schemaName: 'wiki', dimensionFieldSpecs: [%s], metricFieldSpecs: [%s],
         dateTimeFieldSpecs: [{name: 'time', dataType: 'TIMESTAMP', format: 'TIMESTAMP', granularity: '1:MILLISECONDS'}]}"""
                    .formatted(
                        columns(spec, "{name: '%s', dataType: 'STRING'}", ""),
                        columns(spec, "", "{name: '%s', dataType: 'LONG'}")))
            .toString());
    Files.writeString(
        folder.resolve("table.json"),
        Json.parse(
                """
        {tableName: 'wiki', tableType: 'OFFLINE', segmentsConfig: {timeColumnName: 'time'}, tenants: {}, metadata: {},
         tableIndexConfig: {invertedIndexColumns: ['channel', 'namespace', 'countryName']}}""")
            .toString());
    int files = Job.find(folder.resolve("input"), "part-.*").size();
    Race race =
        new Race(folder, heap)
            .add(
                "ingot",
                with(
                    with(
                        spec,
                        "/spec",
                        "target: {type: 'pinot', schema: 'schema.json', tableConfig: 'table.json'}"),
                    "/spec/tuningConfig",
                    "partitionsSpec: {numShards: " + files + "}"))
            .add(
                "pinot",
                List.of(
                    Servers.PROJECT.resolve("acceptance/servers/isolated/bin/java").toString(),
                    "-Xmx" + heap,
                    "-XX:+UseParallelGC",
                    "-cp",
                    Servers.classPath("pinot"),
                    "io.ingot.servers.pinot.OwnCreator",
                    "schema.json",
                    "table.json"));
    race.print("wiki, Pinot", runs);
    assertThat(race.report("ingot").path("rowsAfterRollup"))
        .isEqualTo(race.report("pinot").path("rows"));
  }

  /**
   * Hive is timed in a server that is up and has run the statement on no rows. Ingot's time is its
   * whole process.
   */
  void hive() throws Exception {
    Path folder = workloads.folder("wiki");
    ObjectNode spec = spec(folder);
    HiveServer hive = new HiveServer("-Xmx" + heap);
    String columns = columns(spec, "`%s` string", "`%s` bigint");
    hive.sql(
        "CREATE EXTERNAL TABLE events (`time` string, "
            + columns
            + ") STORED AS JSONFILE LOCATION '"
            + folder.resolve("input")
            + "'");
    for (String table : List.of("wiki", "own")) {
      hive.sql(
          "CREATE EXTERNAL TABLE "
              + table
              + " (`time` timestamp, "
              + columns
              + ") PARTITIONED BY (dt string) CLUSTERED BY (page) SORTED BY (page) INTO "
              + BUCKETS
              + " BUCKETS STORED AS ORC TBLPROPERTIES ('orc.bloom.filter.columns'='page', 'orc.compress'='ZLIB')");
    }
    String insert =
        "INSERT OVERWRITE TABLE own PARTITION (dt = '2015-09-12') SELECT CAST(translate(`time`, 'TZ', ' ') AS timestamp), "
            + columns(spec, "`%s`", "`%s`")
            + " FROM events";
    hive.sql(insert + " WHERE false");
    Files.writeString(
        folder.resolve("hive.spec.json"),
        with(
                with(
                    spec, "/spec", "target: {type: 'hive', metastore: '" + hive.metastore() + "'}"),
                "/spec/tuningConfig",
                "partitionsSpec: null")
            .toString());
    Race race = new Race(folder, heap);
    Location.of(race.output("hive")).delete();
    race.add(
            "ingot",
            () -> race.time("ingot", Race.ingot("run", "hive.spec.json", "--output=out-hive")))
        .add("INSERT", () -> Race.time(() -> hive.sql(insert)))
        .print("wiki, Hive", runs);
    String totals = "SELECT COUNT(*), SUM(added), SUM(hash(page, `user`)), MIN(`time`) FROM ";
    assertThat(hive.sql(totals + "wiki")).isEqualTo(hive.sql(totals + "own"));
  }
}
