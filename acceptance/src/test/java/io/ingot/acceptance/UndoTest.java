package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.FaultyFileSystem;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import io.ingot.acceptance.harness.Segment;
import io.ingot.io.storage.Location;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code history} and {@code undo} in deep storage alone. A reindex says what a table shows. */
@Tag("system")
class UndoTest {
  private Job job;
  private Job reader;

  @BeforeEach
  void createJobs(@TempDir Path folder, @TempDir Path other) {
    job = new Job(folder);
    reader = new Job(other).metrics("{type: 'longSum', name: 'count', fieldName: 'count'}");
  }

  private Job.Result command(String... arguments) {
    return Job.command(job.folder(), arguments);
  }

  private JsonNode undo(String... run) {
    return command(
            Stream.concat(Stream.of("undo", "out/events"), Stream.of(run)).toArray(String[]::new))
        .report();
  }

  private List<JsonNode> history() {
    return command("history", "out/events").report().path("runs").valueStream().toList();
  }

  private String name(int run) {
    return history().get(run).path("run").asText();
  }

  private void replace(String... rows) throws IOException {
    job.set("io", "appendToExisting: false").rows(rows).run().report();
  }

  private void append(String... rows) throws IOException {
    job.set("io", "appendToExisting: true").rows(rows).run("--again").report();
  }

  private Map<String, Long> shown(String table) throws IOException {
    return reader
        .set(
            "io",
            "inputSpec: {type: 'dataSource', ingestionSpec: {dataSource: '%s', intervals: ['2024/2025']}}"
                .formatted(table))
        .segments("-Dingot.reindex-from=" + job.folder().resolve("out"))
        .stream()
        .map(Segment::rows)
        .flatMap(List::stream)
        .collect(
            Collectors.toMap(
                row -> row.path("d").asText(), row -> row.path("count").asLong(), Long::sum));
  }

  @Test
  void bringsBackWhatWasReplacedAndKeepsLaterAppends() throws IOException {
    replace("d: 'old'", "d: 'old'", "d: 'other day', ts: '2024-03-05'");
    replace("d: 'wrong'", "d: 'wrong', ts: '2024-03-02'");
    append("d: 'late'");
    assertThat(command("undo", "out/events", name(0)).err())
        .contains("the later run " + name(1), "undo that one first");

    JsonNode undone = undo(name(1));

    assertThat(undone.path("keptSegments").asInt()).isEqualTo(1);
    assertThat(command("clean", "out", "--delete", "--older-than=1ms").report().path("files"))
        .isEmpty();
    assertThat(shown("events")).isEqualTo(Map.of("old", 2L, "other day", 1L, "late", 1L));
    assertThat(undo().path("alreadyUndone").asBoolean()).isTrue();
    List<JsonNode> runs = history();
    assertThat(runs)
        .extracting(run -> run.path("action").asText() + " " + run.path("events"))
        .containsExactly("replace 3", "replace 2", "append 1", "undo 3");
    assertThat(runs.get(1).path("replacedRuns")).isEqualTo(Json.parse("['" + name(0) + "']"));
    assertThat(runs.get(1).path("undoneBy")).isEqualTo(undone.path("run"));

    undo(undone.path("run").asText());
    undo(name(2));
    assertThat(shown("events")).isEqualTo(Map.of("wrong", 2L, "other day", 1L));
  }

  @Test
  void anotherGranularityComesBackWithoutRowsThatOthersHid() throws IOException {
    job.set("granularity", "segmentGranularity: 'month'");
    replace("d: 'month'", "d: 'hidden', ts: '2024-03-02'", "d: 'month', ts: '2024-03-03'");
    job.set("granularity", "segmentGranularity: 'day'");
    replace("d: 'day', ts: '2024-03-02'");
    job.set("granularity", "segmentGranularity: 'year'");
    replace("d: 'year'");
    append("d: 'late'");
    assertThat(command("undo", "out/events", name(2)).err()).contains("cannot be joined");

    undo(name(3));
    undo(name(2));

    assertThat(shown("events")).isEqualTo(Map.of("month", 2L, "day", 1L));
  }

  @Test
  void anUndoThatIsCutShortIsFinishedOnceWithItsViews() throws IOException {
    job.set("data", "views: [{dataSource: 'view', dimensions: ['d']}]");
    replace("d: 'first'");
    replace("d: 'second'");
    replace("d: 'third'");
    assertThat(command("undo", "out").err()).contains("several tables");
    for (String file : List.of("index.zip", "commit-", "receipt-", "descriptor.json")) {
      Closeable fault =
          FaultyFileSystem.fullDisk(job.folder().resolve("out"), path -> path.contains(file));
      try (fault) {
        assertThat(command("undo", "out/events").status()).as(file).isEqualTo(1);
      }
    }

    undo();

    assertThat(history()).hasSize(4);
    assertThat(shown("events")).isEqualTo(Map.of("second", 1L));
    assertThat(shown("view")).isEqualTo(Map.of("second", 1L));
  }

  @Test
  void anAppendThatIsUndoneCanBeMadeAgain() throws IOException {
    job.set("io", "appendToExisting: true").rows("d: 'a'").run().report();

    assertThat(undo().path("segments").asInt()).isZero();

    assertThat(job.run().report().path("alreadyPublished").asBoolean()).isFalse();
    assertThat(shown("events")).isEqualTo(Map.of("a", 1L));
  }

  @Test
  void refusesWhatCannotBeUndone() throws IOException {
    replace("d: 'old'");
    Path old = job.files("index.zip").get(0).getParent();
    replace("d: 'new'");
    Location.of(old).delete();

    assertThat(command("undo", "out/events").err()).contains("has been deleted");
    assertThat(command("undo", "out/events", "nothing").status()).isEqualTo(2);
    assertThat(history()).hasSize(2);

    job.set("task", "target: {type: 'hive', partitionedBy: ['dt']}").run("--output=hive").report();
    assertThat(command("undo", "hive").err()).contains("undo does not apply to the target hive");
    assertThat(command("history", "hive").report().path("runs")).hasSize(1);
  }
}
