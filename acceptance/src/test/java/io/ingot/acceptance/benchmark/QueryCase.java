package io.ingot.acceptance.benchmark;

import static io.ingot.acceptance.benchmark.Workloads.with;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.acceptance.servers.DruidCluster;
import io.ingot.acceptance.servers.Servers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** {@code UNIQUE_COUNT} in a real Druid, against the other ways to the same number. */
record QueryCase(Workloads workloads) {
  private static final int WARM_UPS = 3;
  private static final int RUNS = 5;
  private static final String CONTEXT =
      "useCache: false, populateCache: false, useResultLevelCache: false, maxOnDiskStorage: 8000000000";

  void run() throws Exception {
    Path folder = workloads.folder("ads");
    DruidCluster druid = DruidCluster.shared();
    ObjectNode spec =
        with(
            Workloads.spec(folder),
            "/spec/ioConfig",
            "segmentOutputPath: '" + druid.deepStorage() + "'");
    ObjectNode events =
        with(
            with(spec, "/spec/dataSchema", "dataSource: 'events', metricsSpec: []"),
            "/spec/dataSchema/granularitySpec",
            "rollup: false");
    events.withArray("/spec/dataSchema/parser/parseSpec/dimensionsSpec/dimensions").add("user");
    Race race = new Race(folder, "4g");
    for (ObjectNode table : List.of(FeatureCases.withUnique(spec), events)) {
      Files.writeString(folder.resolve("load.spec.json"), table.toString());
      race.time(
          "load", Race.ingot("run", "load.spec.json", "--overlord=" + druid.overlord(), "--wait"));
    }
    Servers.await(
        "the tables",
        () ->
            druid.sql("SELECT COUNT(*) FROM ads UNION ALL SELECT COUNT(*) FROM events").size()
                == 2);
    Set<Long> answers = new HashSet<>();
    race.add(
            "UNIQUE_COUNT",
            () ->
                Race.time(
                    () ->
                        answers.add(
                            druid
                                .sql("SELECT UNIQUE_COUNT(users) AS n FROM ads", CONTEXT)
                                .get(0)
                                .path("n")
                                .asLong())))
        .add(
            "one at a time",
            () ->
                Race.time(
                    () ->
                        answers.add(
                            druid
                                .query(
                                    "{queryType: 'timeseries', dataSource: 'ads', intervals: ['1000/3000'], granularity: 'all',"
                                        + " aggregations: [{type: 'oneAtATime', name: 'n', fieldName: 'users'}], context: {"
                                        + CONTEXT
                                        + "}}")
                                .at("/0/result/n")
                                .asLong())))
        .add(
            "COUNT(DISTINCT)",
            () ->
                Race.time(
                    () ->
                        answers.add(
                            druid
                                .sql("SELECT COUNT(DISTINCT \"user\") AS n FROM events", CONTEXT)
                                .get(0)
                                .path("n")
                                .asLong())));
    race.run(WARM_UPS);
    race.print("ads, queries", RUNS);
    assertThat(answers).hasSize(1);
    System.out.println("each answers " + answers);
  }
}
