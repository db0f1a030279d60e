package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import io.ingot.acceptance.servers.DruidCluster;
import io.ingot.acceptance.servers.HttpProxy;
import io.ingot.acceptance.servers.Servers;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ingot fits in with how a real Druid is set up and watched. */
@Tag("system")
class GuestInDruidTest {
  private final DruidCluster druid = DruidCluster.shared();
  private final String name = DruidCluster.newName();
  private final String overlord = "--overlord=" + druid.overlord();
  private Job job;

  GuestInDruidTest() throws IOException {}

  @BeforeEach
  void createJob(@TempDir Path folder) {
    job = druid.job(folder, name);
  }

  private List<String> statuses() throws IOException {
    return druid.indexer("/tasks?datasource=" + name, null).findValuesAsText("statusCode");
  }

  @Test
  void commitsLeaveNoLockAndNoFailedTask() throws IOException {
    job.rows("d: 'a'").run(overlord).report();
    job.run(overlord).report();

    assertThat(druid.activeTasks(name)).isEmpty();
    Servers.await("the leases' ends", () -> !statuses().contains("RUNNING"));
    assertThat(statuses()).containsExactly("SUCCESS", "SUCCESS");
  }

  @Test
  void anAppendWorksWithAGranularityThatDruidDoesNotAllocate() throws IOException {
    job.set("granularity", "segmentGranularity: {type: 'period', period: 'PT2H'}")
        .set("io", "appendToExisting: true")
        .rows("d: 'a', ts: '2024-03-01T00:00'", "d: 'a'", "d: 'b', ts: '2024-03-01T03:00'");

    job.run(overlord, "--wait").report();
    job.run(overlord, "--wait", "--again").report();

    assertThat(druid.counts(name)).isEqualTo(Map.of("a", 4L, "b", 2L));
  }

  @Test
  void waitingLeavesOutWhatNoRuleLoads() throws IOException {
    Servers.http(
        druid.overlord() + "/druid/coordinator/v1/rules/" + name,
        Json.parse(
            """
            [{type: 'dropByInterval', interval: '2024-03-02/2024-03-03'},
             {type: 'loadByInterval', interval: '2024-03-03/2024-03-04', tieredReplicants: {}, useDefaultTierForNull: false}]"""));

    Job.Result result =
        job.rows("d: 'a'", "d: 'dropped', ts: '2024-03-02'", "d: 'cold', ts: '2024-03-03'")
            .run(overlord, "--wait");

    assertThat(result.report().path("segments").asInt()).isEqualTo(3);
    assertThat(result.err()).contains("2 new segments on no Historical");
    assertThat(druid.counts(name)).isEqualTo(Map.of("a", 1L));
  }

  @Test
  void aVendorsDruidIsTakenAndABrokerOfAnotherTierIsNotWaitedFor() throws IOException {
    try (HttpProxy vendor = new HttpProxy(druid.overlord());
        HttpProxy blindBroker = new HttpProxy(druid.overlord())) {
      List<String> asked = new CopyOnWriteArrayList<>();
      blindBroker.set(
          call -> {
            asked.add(call.path());
            call.answer(200, "{\"druid.broker.segment.watchedTiers\": \"[\\\"hot\\\"]\"}");
          });
      vendor.set(
          call -> {
            if (call.path().equals("/status")) {
              call.answer(200, "{\"version\": \"2025.04.0-iap\"}");
            } else if (call.path().endsWith("/cluster")) {
              call.answer(
                  200,
                  "{\"broker\": [{\"host\": \"127.0.0.1\", \"plaintextPort\": %d}]}"
                      .formatted(URI.create(blindBroker.url()).getPort()));
            } else {
              call.pass();
            }
          });

      job.rows("d: 'a'").run(vendor.option(), "--wait").report();

      assertThat(asked).containsExactly("/status/properties");
    }
  }
}
