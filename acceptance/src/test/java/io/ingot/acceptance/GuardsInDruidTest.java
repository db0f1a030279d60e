package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.servers.DruidCluster;
import io.ingot.acceptance.servers.Servers;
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
  void druidsOwnRolledUpSegmentsAreCountedByTheirCountMetric() throws IOException {
    job.rows(events("old", 1500));
    String task =
        druid.submit(
            """
        {type: 'index', spec: {dataSchema: {dataSource: '%s', timestampSpec: {column: 'ts'}, dimensionsSpec: {dimensions: ['d']},
          metricsSpec: [{type: 'count', name: 'count'}], granularitySpec: {segmentGranularity: 'hour', queryGranularity: 'hour'}},
          ioConfig: {type: 'index', inputSource: {type: 'local', baseDir: '%s', filter: '*'}, inputFormat: {type: 'json'}}}}"""
                .formatted(name, job.folder().resolve("in")));
    Servers.await(task, () -> druid.status(task).equals("SUCCESS"));

    assertThat(job.rows(events("half", 750)).failure(1, options()))
        .contains("has 1,500 events, and would have 750");
    job.rows(events("whole", 1500)).run(options()).report();

    assertThat(publish("--allow-shrink").err())
        .contains("a later run has replaced intervals of the refused run");
    assertThat(counts()).isEqualTo(Map.of("whole", 1500L));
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
