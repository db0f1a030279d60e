package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.FaultyFileSystem;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import io.ingot.acceptance.servers.DruidCluster;
import io.ingot.acceptance.servers.Feed;
import io.ingot.acceptance.servers.IngotProcess;
import io.ingot.acceptance.servers.Servers;
import io.ingot.io.storage.Location;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exact counts, projections and views, as a real Druid with the extension answers them. */
@Tag("system")
class UniqueAndViewsInDruidTest {
  private static final String METRICS =
      "{type: 'count', name: 'count'}, {type: 'unique', name: 'users', fieldName: 'u'}";

  private final String name = DruidCluster.newName();
  private final Random random = new Random(7);
  private final Map<String, Set<Integer>> users = new TreeMap<>();
  private DruidCluster druid;
  private int events;

  @TempDir Path folder;

  @BeforeEach
  void connect() throws IOException {
    druid = DruidCluster.shared();
  }

  private String[] events(int day, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            n -> {
              int group = random.nextInt(1 + random.nextInt(5));
              int user = random.nextInt(10_000 + events++);
              users.computeIfAbsent("g" + group, key -> new HashSet<>()).add(user);
              return "ts: "
                  + (1_709_251_200_000L + day * 86_400_000L + n * 4000L)
                  + ", d: 'g"
                  + group
                  + "', k: "
                  + n % 7
                  + ", u: 'user-"
                  + user
                  + "'";
            })
        .toArray(String[]::new);
  }

  private void assertExact(String dataSource) throws IOException {
    Servers.await(
        "every event in " + dataSource,
        () -> druid.counts(dataSource).values().stream().mapToLong(n -> n).sum() == events);
    List<JsonNode> byGroup =
        users.entrySet().stream()
            .map(group -> Json.of(Map.of("d", group.getKey(), "n", group.getValue().size())))
            .toList();
    for (String context : List.of("vectorize: 'force'", "vectorize: 'false'")) {
      assertThat(
              druid
                  .sql("SELECT UNIQUE_COUNT(users) AS n FROM " + dataSource, context)
                  .get(0)
                  .path("n")
                  .asLong())
          .isEqualTo(users.values().stream().flatMap(Set::stream).distinct().count());
      assertThat(
              druid.sql(
                  "SELECT d, UNIQUE_COUNT(users) AS n FROM " + dataSource + " GROUP BY d", context))
          .containsExactlyInAnyOrderElementsOf(byGroup);
    }
    assertThat(
            druid.sql(
                "SELECT d, UNIQUE_COUNT(users) AS n FROM "
                    + dataSource
                    + " GROUP BY d ORDER BY n DESC LIMIT 2"))
        .as("topN")
        .isEqualTo(byGroup.subList(0, 2));
    assertThat(
            druid.sql("SELECT UNIQUE_COUNT(users) FILTER (WHERE d = 'g1') AS n FROM " + dataSource))
        .isEqualTo(Json.list("{n: " + users.get("g1").size() + "}"));
  }

  @Test
  void countsAreExactOverTwoBatchesAKilledAndRescaledStreamAndACompaction() throws Exception {
    String overlord = "--overlord=" + druid.overlord();
    Job job =
        druid
            .job(folder, name)
            .metrics(METRICS)
            .dimensions("'d', 'k'")
            .set(
                "data",
                "views: [{dataSource: '"
                    + name
                    + "_daily', dimensions: ['d'], granularitySpec: {queryGranularity: 'day'}}]");
    job.rows(events(0, 20_000)).run(overlord).report();
    job.rows(events(1, 20_000)).run(overlord, "--parallelism=3").report();

    Feed feed = new Feed(job, 2);
    for (int parallelism : List.of(1, 3, 2)) {
      int before = Job.find(druid.deepStorage().resolve(name), "receipt-.*").size();
      Process stream =
          IngotProcess.run(
              job,
              overlord,
              "--state=state",
              "--parallelism=" + parallelism,
              "-Dexecution.checkpointing.interval=300ms",
              "-Dingot.lateness=0",
              "-Dingot.publish-every=12h");
      feed.rows(0, events(2 * parallelism, 8000)).rows(1, events(2 * parallelism + 1, 8000));
      if (parallelism == 1) {
        Servers.await(
            "a commit",
            () -> Job.find(druid.deepStorage().resolve(name), "receipt-.*").size() > before);
      } else {
        Set<Path> seen = new HashSet<>(feed.checkpoints());
        Servers.await("a checkpoint", () -> !seen.containsAll(feed.checkpoints()));
      }
      stream.destroyForcibly().waitFor();
    }
    feed.drain(overlord);
    assertExact(name);
    assertExact(name + "_daily");

    String task =
        druid.submit(
            "{type: 'compact', dataSource: '"
                + name
                + "', ioConfig: {type: 'compact', inputSpec: {type: 'interval', interval: '2024-03-01/2024-04-01'}},"
                + " dimensionsSpec: {dimensions: ['d']}, granularitySpec: {segmentGranularity: 'month', queryGranularity: 'month'}, tuningConfig: {type: 'index_parallel', maxRowsInMemory: 3}}");
    Servers.await(task, () -> !druid.status(task).equals("RUNNING"));
    assertThat(druid.status(task)).isEqualTo("SUCCESS");
    Servers.await(
        "the compacted segment",
        () ->
            druid.sql("SELECT COUNT(*) AS n FROM " + name).get(0).path("n").asInt()
                == users.size());
    assertExact(name);

    Location.of(druid.deepStorage().resolve("_dictionaries").resolve(name + ".users")).delete();
    assertThat(
            new Job(folder)
                .set("data", "dataSource: '" + name + "'")
                .metrics(METRICS)
                .run(overlord)
                .err())
        .as("from another output")
        .contains("Druid has the column \"users\"");
  }

  @Test
  void aRerunOfAnAppendAddsOnlyTheViewThatACrashLeftOut() throws IOException {
    String overlord = "--overlord=" + druid.overlord();
    Job job =
        druid
            .job(folder, name)
            .metrics(METRICS)
            .rows(events(0, 500))
            .set("io", "appendToExisting: true")
            .set("data", "views: [{dataSource: '" + name + "_view', dimensions: ['d']}]");
    try (Closeable faults =
        FaultyFileSystem.fullDisk(
            druid.deepStorage().resolve(name + "_view"), path -> path.contains("commit-"))) {
      assertThat(job.run(overlord).status()).isOne();
    }
    job.run(overlord, "--wait").report();
    assertThat(job.run(overlord).report().path("alreadyPublished").asBoolean()).isTrue();
    assertExact(name);
    assertExact(name + "_view");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{bitmap: {type: 'concise'}, stringDictionaryEncoding: {type: 'frontCoded'}}"
      })
  void aProjectionAnswersAsTheBaseTableDoes(String indexSpec) throws IOException {
    druid
        .job(folder, name)
        .metrics(METRICS)
        .dimensions("'d', {type: 'long', name: 'k'}, 'tags'")
        .set("granularity", "queryGranularity: 'minute'")
        .set("tuning", "indexSpec: " + indexSpec)
        .rows(
            Stream.concat(Stream.of(events(0, 6000)), Stream.of("tags: ['a', 'b']", "tags: 'a'"))
                .toArray(String[]::new))
        .set(
            "data",
            """
            projections: [
              {type: 'aggregate', name: 'hourly',
                virtualColumns: [{type: 'expression', name: 'hour', expression: "timestamp_floor(__time, 'PT1H')", outputType: 'LONG'}],
                groupingColumns: [{type: 'long', name: 'hour'}, {type: 'string', name: 'd'}],
                aggregators: [{type: 'longSum', name: 'count', fieldName: 'count'}, {type: 'unique', name: 'users', fieldName: 'users'},
                  {type: 'count', name: 'stored'}, {type: 'longMax', name: 'most', fieldName: 'k'}]},
              {name: 'tagged', virtualColumns: [{type: 'expression', name: 'big', expression: 'upper("d")', outputType: 'STRING'}],
                groupingColumns: ['tags', 'big', {type: 'long', name: 'k'}], aggregators: [{type: 'longSum', name: 'count', fieldName: 'count'}]}]""")
        .run("--overlord=" + druid.overlord(), "--wait", "-Dingot.memory=200k")
        .report();

    for (String query :
        List.of(
            "SELECT TIME_FLOOR(__time, 'PT1H') AS t, d, SUM(\"count\") AS n, UNIQUE_COUNT(users) AS u, COUNT(*) AS stored, MAX(k) AS k FROM %s GROUP BY 1, 2 ORDER BY 1, 2",
            "SELECT UNIQUE_COUNT(users) AS u FROM %s WHERE d = 'g2'",
            "SELECT tags, k, SUM(\"count\") AS n FROM %s GROUP BY 1, 2 ORDER BY 1, 2",
            "SELECT UPPER(d) AS big, SUM(\"count\") AS n FROM %s GROUP BY 1")) {
      assertThat(druid.sql(query.formatted(name), "forceProjections: true"))
          .isNotEmpty()
          .isEqualTo(druid.sql(query.formatted(name), "noProjections: true"));
    }
    assertThatThrownBy(
            () ->
                druid.sql(
                    "SELECT tags, d, COUNT(*) FROM " + name + " GROUP BY 1, 2",
                    "forceProjections: true"))
        .hasMessageContaining("Force projections");
  }
}
