package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.servers.DruidCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The same guards through a real Overlord, and those of publishing later. */
@Tag("system")
class GuardsInDruidTest extends GuardsTest {
  private final DruidCluster druid = DruidCluster.shared();
  private final String name = DruidCluster.newName();

  GuardsInDruidTest() throws IOException {}

  @Override
  Job jobIn(Path folder) {
    return druid.job(folder, name);
  }

  @Override
  Path table() {
    return druid.deepStorage().resolve(name);
  }

  @Override
  String[] options(String... others) {
    return Stream.concat(Stream.of("--overlord=" + druid.overlord(), "--wait"), Stream.of(others))
        .toArray(String[]::new);
  }

  @Override
  Map<String, Long> counts() throws IOException {
    return druid.counts(name);
  }

  @Test
  void publishComparesARunInDeepStorageWithWhatDruidHolds(@TempDir Path other) throws IOException {
    jobIn(other).rows(events("old", 1500)).run(options("--output=elsewhere")).report();
    job.rows("d: 'few'").run().report();

    assertThat(publish().err()).contains("has 1,500 events, and would have 1");
    assertThat(counts()).isEqualTo(Map.of("old", 1500L));
    publish("--allow-shrink").report();
    assertThat(counts()).isEqualTo(Map.of("few", 1L));
  }

  @Test
  void publishDoesNotHideAnAppendFromElsewhereThatCameAfterTheRunBegan(@TempDir Path other)
      throws IOException {
    job.rows("d: 'stale'").run().report();
    jobIn(other)
        .set("io", "appendToExisting: true")
        .rows("d: 'late'")
        .run(options("--output=elsewhere"))
        .report();

    Job.Result result = publish();
    assertThat(result.status()).isOne();
    assertThat(result.err()).contains("was committed after the start of the run");
    assertThat(counts()).isEqualTo(Map.of("late", 1L));
  }

  @Test
  void anAppendInDeepStorageAddsToWhatDruidHolds() throws IOException {
    job.rows("d: 'old'").run(options()).report();
    job.set("io", "appendToExisting: true").rows("d: 'added'").run().report();

    publish().report();
    assertThat(counts()).isEqualTo(Map.of("old", 1L, "added", 1L));
  }
}
