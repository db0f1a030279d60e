package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.servers.DruidCluster;
import io.ingot.acceptance.servers.HiveServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The target {@code hive}, as a real Hive reads it. */
@Tag("system")
class HiveTest {
  private final String name = DruidCluster.newName();
  private HiveServer hive;
  private Job job;
  @TempDir Path folder;

  @BeforeEach
  void connect() throws IOException {
    hive = HiveServer.shared();
    job =
        new Job(folder)
            .set("data", "dataSource: '" + name + "'")
            .metrics("{type: 'count', name: 'n'}");
  }

  private Job target(String keys) {
    return job.set(
        "task", "target: {type: 'hive', metastore: '" + hive.metastore() + "'" + keys + "}");
  }

  private static String[] events(int day, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            n ->
                "ts: '2024-03-0"
                    + day
                    + "T05', d: "
                    + (n % 50 == 0 ? null : "'" + n % 50 + "é'")
                    + ", k: "
                    + (n % 50 - 25))
        .toArray(String[]::new);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void hivePrunesBucketsAndJoinsThemWithItsOwn(int version) throws IOException {
    String layout =
        " CLUSTERED BY (d) SORTED BY (d) INTO 4 BUCKETS STORED AS ORC TBLPROPERTIES ('bucketing_version'='"
            + version
            + "')";
    hive.sql(
        "CREATE EXTERNAL TABLE "
            + name
            + " (ts timestamp, d string, k int, n bigint) PARTITIONED BY (dt string)"
            + layout);
    hive.sql("CREATE EXTERNAL TABLE " + name + "_own (d string, k int)" + layout);
    target("").dimensions("'d', {type: 'long', name: 'k'}").rows(events(1, 1000)).run().report();
    assertThat(job.files("\\d+_0"))
        .map(file -> file.getFileName().toString())
        .containsExactly("000000_0", "000001_0", "000002_0", "000003_0");

    assertThat(
            hive.sql("SELECT dt, ts, SUM(n), COUNT(d), SUM(k) FROM " + name + " GROUP BY dt, ts"))
        .containsExactly("2024-03-01 2024-03-01 05:00:00 1000 49 -25");
    String point = "SELECT k, n FROM " + name + " WHERE d = '7é'";
    assertThat(String.join("\n", hive.sql("EXPLAIN EXTENDED " + point)))
        .containsPattern("buckets included: \\[\\d,] of 4");
    assertThat(hive.sql(point)).containsExactly("-18 20");

    // Without concat, Hive would copy bucket for bucket and hash nothing.
    hive.sql("INSERT INTO " + name + "_own SELECT concat(d, ''), k FROM " + name);
    String buckets = "SELECT regexp_extract(INPUT__FILE__NAME, '(\\\\d{6})_0', 1), d FROM ";
    assertThat(hive.sql(buckets + name))
        .hasSize(50)
        .containsExactlyInAnyOrderElementsOf(hive.sql(buckets + name + "_own"));
    String join =
        "SELECT COUNT(*), SUM(a.n) FROM "
            + name
            + " a JOIN "
            + name
            + "_own b ON a.d = b.d WHERE a.k = b.k + 0";
    hive.sql("SET hive.auto.convert.join=false");
    hive.sql("SET hive.auto.convert.sortmerge.join=true");
    assertThat(hive.sql(join)).containsExactly("49 980");
  }

  @Test
  void aRerunSwapsOnlyItsPartitionsAndCleanRemovesTheirOldFiles() throws IOException {
    target(
            ", partitionedBy: ['dt', 'd'], clusteredBy: ['k'], buckets: 2, sortedBy: ['k desc'], columns: {tags: 'array<string>'}")
        .dimensions("'d', {type: 'long', name: 'k'}, 'tags'");
    job.rows("d: \"a/b'c:%\", k: 1, tags: ['x', 'y']", "k: 2", "ts: '2024-03-02', d: 'e', k: 3")
        .run()
        .report();
    hive.sql("ANALYZE TABLE " + name + " COMPUTE STATISTICS");
    assertThat(
            job.rows("ts: '2024-03-02', d: 'e', k: 4", "ts: '2024-03-02', d: 'e', k: 5")
                .run()
                .report()
                .path("replaced"))
        .hasSize(1);

    assertThat(Job.command(folder, "clean", "out", "--delete").report().path("files"))
        .as("queries may still read them")
        .isEmpty();
    assertThat(
            Job.command(folder, "clean", "out", "--delete", "--older-than=0s")
                .report()
                .path("files"))
        .hasSize(2);
    assertThat(hive.sql("SELECT COUNT(*) FROM " + name)).containsExactly("4");
    assertThat(hive.sql("SELECT dt, d, k, tags FROM " + name + " ORDER BY k"))
        .containsExactly(
            "2024-03-01 a/b'c:% 1 [\"x\",\"y\"]",
            "2024-03-01 __HIVE_DEFAULT_PARTITION__ 2 NULL",
            "2024-03-02 e 4 NULL",
            "2024-03-02 e 5 NULL");
  }

  @Test
  void withoutAMetastoreTheWrittenStatementsMakeTheTable() throws IOException {
    job.set(
            "task",
            "target: {type: 'hive', partitionedBy: ['dt', 'd'], clusteredBy: ['k'], buckets: 3}")
        .dimensions("'d', 'k'")
        .rows("d: \"it's; ${x}\\\\\", k: 1")
        .run()
        .report();
    for (String statement : Files.readString(job.files("table.sql").get(0)).split(";\n")) {
      hive.sql(statement);
    }
    assertThat(hive.sql("SELECT d, n FROM " + name + " WHERE k = '1'"))
        .containsExactly("it's; ${x}\\ 1");
  }

  @Test
  void publishShowsWhatRunsWithoutAMetastoreWrote() throws IOException {
    job.set("task", "target: {type: 'hive', partitionedBy: ['dt']}");
    job.rows("d: 'stale'", "d: 'kept', ts: '2024-03-02'").run().report();
    job.rows("d: 'fresh'").run().report();
    target(", partitionedBy: ['dt'], clusteredBy: ['d'], buckets: 2").writeSpec();
    assertThat(Job.command(folder, "publish", "out", "--spec=spec.json").err())
        .contains("columns and buckets");
    target(", partitionedBy: ['dt']").writeSpec();
    Job.command(folder, "publish", "out", "--spec=spec.json").report();
    assertThat(
            Job.command(folder, "clean", "out", "--delete", "--older-than=0s")
                .report()
                .path("files"))
        .isEmpty();
    assertThat(hive.sql("SELECT d FROM " + name + " ORDER BY d")).containsExactly("fresh", "kept");
  }

  @Test
  void aLayoutThatDiffersFromTheMetastoresIsRefused() throws IOException {
    hive.sql(
        "CREATE EXTERNAL TABLE "
            + name
            + " (ts timestamp, d string, n bigint) PARTITIONED BY (dt string) CLUSTERED BY (d) INTO 4 BUCKETS STORED AS ORC");
    job.rows("d: 1");
    assertThat(target(", buckets: 8").failure(2))
        .contains("target.buckets is 8, but the metastore has 4");
    assertThat(target(", bucketingVersion: 1").failure(2)).contains("but the metastore has 2");
    hive.sql("ALTER TABLE " + name + " SET TBLPROPERTIES ('bucketing_version'='3')");
    assertThat(target("").failure(2)).contains("only 1 and 2 are known");
    assertThat(job.files("\\.?\\d+_0.*")).isEmpty();
  }
}
