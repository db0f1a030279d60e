package io.ingot.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Segment;
import io.ingot.acceptance.harness.SegmentReader;
import io.ingot.acceptance.servers.DruidCluster;
import io.ingot.acceptance.servers.SqlServer;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Publishing by JDBC, on real PostgreSQL and MariaDB. */
@Tag("system")
class MetadataStoreTest {
  private final String base = DruidCluster.newName();
  private final String segments = base + "_segments";
  private SqlServer server;
  private Job job;

  @TempDir Path folder;

  /** The tables as Druid creates them, and with {@code columns} as other releases do. */
  private void createTables(String type, String columns) throws Exception {
    server = type.equals("postgresql") ? SqlServer.postgres() : SqlServer.mariaDb();
    String payload = type.equals("postgresql") ? "BYTEA" : "LONGBLOB";
    server.sql(
        """
        CREATE TABLE %s (id VARCHAR(255) PRIMARY KEY, dataSource VARCHAR(255) NOT NULL, created_date VARCHAR(255) NOT NULL, start VARCHAR(255) NOT NULL,
        %s VARCHAR(255) NOT NULL, partitioned BOOLEAN NOT NULL, version VARCHAR(255) NOT NULL, used BOOLEAN NOT NULL, payload %s NOT NULL%s)"""
            .formatted(
                segments, type.equals("postgresql") ? "\"end\"" : "`end`", payload, columns));
    server.sql(
        "CREATE TABLE " + base + "_tasklocks (task_id VARCHAR(255), lock_payload " + payload + ")");
    job =
        new Job(folder)
            .set("io", server.updateSpec(segments))
            .rows("d: 'a'", "d: 'b', ts: '2024-03-02'");
  }

  private List<String> payloads() throws SQLException {
    return server.sql("SELECT payload FROM " + segments + " WHERE used ORDER BY id");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "postgresql|''",
        "mysql|''",
        "postgresql|, used_status_last_updated VARCHAR(255) NOT NULL, upgraded_from_segment_id VARCHAR(255), num_rows BIGINT",
        "mysql|, used_status_last_updated VARCHAR(255) NOT NULL, indexing_state_fingerprint VARCHAR(255)"
      })
  void fillsTheColumnsThatTheTableHas(String type, String columns) throws Exception {
    createTables(type, columns);
    job.set("data", "dataSource: \"o'brien; --\"").run().report();

    JsonNode second = job.rows("d: 'c'").run().report();

    assertThat(SegmentReader.readEach(payloads()))
        .flatMap(Segment::rows)
        .map(row -> row.path("d").asText())
        .containsExactly("a", "c", "b");
    assertThat(second.path("replaced"))
        .map(JsonNode::asText)
        .containsExactly(server.sql("SELECT id FROM " + segments + " ORDER BY id").get(0));
    assertThat(
            Job.command(folder, "publish", "out", "--spec=spec.json")
                .report()
                .path("alreadyPublished")
                .asBoolean())
        .isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "mysql"})
  void isOneTransaction(String type) throws Exception {
    createTables(type, ", CHECK (start < '2024-03-02')");

    assertThat(job.failure(1)).contains("refuses");

    assertThat(payloads()).isEmpty();
    assertThat(
            Job.command(folder, "clean", "out", "--spec=spec.json", "--delete")
                .report()
                .path("files"))
        .hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "mysql"})
  void refusesWhatWouldLoseRows(String type) throws Exception {
    createTables(type, "");
    server.sql(
        "INSERT INTO " + base + "_tasklocks VALUES ('compact_1', ?)",
        "{\"dataSource\":\"events\",\"interval\":\"2024-03-02/2024-03-03\",\"revoked\":false}"
            .getBytes(UTF_8));
    assertThat(job.failure(1)).contains("compact_1 holds a lock on 2024-03-02");
    assertThat(job.set("io", "appendToExisting: true").failure(2)).contains("--overlord");
    assertThat(payloads()).isEmpty();

    job.set("io", "appendToExisting: false")
        .set("tuning", "version: 'v2'")
        .rows("d: 'a'")
        .run()
        .report();
    assertThat(job.set("tuning", "version: 'v1'").run().err())
        .contains("would go on hiding the new rows");
    assertThat(payloads()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "mysql"})
  void aRefusedLoginFailsBeforeTheInputIsReadAndShowsNoPassword(String type) throws Exception {
    createTables(type, "");
    job.file("in/bad", "any read of the input would fail on this");
    String spec =
        "metadataUpdateSpec: {type: '%s', user: 'druid', connectURI: '%s', segmentTable: '%s'%s}";

    assertThat(
            job.set("io", spec.formatted(type, server.uri(), segments, ", password: 'wrong-one'"))
                .failure(1))
        .contains("refuses")
        .doesNotContain("wrong-one");
    assertThat(
            job.set("io", spec.formatted(type, server.uri() + "?password=wrong-one", segments, ""))
                .failure(1))
        .contains("refuses")
        .doesNotContain("wrong-one");
    assertThat(job.set("io", spec.formatted(type, server.uri(), "x; DROP TABLE y", "")).failure(2))
        .contains("table's name");
  }

  @Test
  void aRealDruidServesTheRowsAndItsLocksAreSeen() throws Exception {
    DruidCluster druid = DruidCluster.shared();
    job =
        druid
            .job(folder, base)
            .set("io", druid.database().updateSpec("druid_segments"))
            .rows("d: 'a'", "d: 'a'");
    String holder = druid.lock(base, "2024-03-01/2024-03-02", 25);
    assertThat(job.failure(1)).contains(holder);
    druid.shutDown(holder);

    job.run("--wait", "--coordinator=" + druid.overlord()).report();

    assertThat(druid.counts(base)).isEqualTo(Map.of("a", 2L));
  }
}
