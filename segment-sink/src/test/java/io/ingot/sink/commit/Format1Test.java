package io.ingot.sink.commit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The records of a Druid append, as a release wrote them. Samples are added, never changed. */
class Format1Test {
  private static final Location SAMPLES =
      Location.of(Path.of("src/test/resources/records/format-1"));

  private final TestTable table = new TestTable(Duration.ZERO);
  private final RunId run = RunId.create("job");

  @BeforeEach
  void copySamples() throws IOException {
    for (String kind : List.of("commit", "receipt")) {
      table
          .log
          .folderOf(run.name())
          .child(kind + "-1.json")
          .createOnce(SAMPLES.child(kind + ".json").read());
    }
  }

  @Test
  void aRecordAndItsReceiptAreReadWhole() throws IOException {
    ObjectNode details =
        (ObjectNode)
            new ObjectMapper()
                .readTree(
                    """
        {"size":200,"firstTime":1,"lastTime":2,"dimensions":"d,é","metrics":"count","shardSpec":{"type":"numbered","partitionNum":0,"partitions":1}}""");
    StagedFile file =
        new StagedFile(
            "day/0_key_try/index.zip",
            "1970-01-01T00:00:00.000Z/1970-01-02T00:00:00.000Z",
            "",
            0,
            5,
            StagedFile.UNKNOWN,
            100,
            details);
    CommitRecord record = new CommitRecord("events", Intent.appending("\"day\""), List.of(file));
    Receipt receipt =
        new Receipt(
            "http://localhost:8081",
            record.id(),
            0,
            List.of(details.withObject("/shardSpec")),
            List.of("an id"),
            0);
    assertThat(table.log.read(run.name()).outcomes())
        .containsExactly(new Outcome(run.name(), record, receipt, true));
  }

  @Test
  void anAppendFromBeforeTheIndexIsRecognized() throws IOException {
    assertThat(new RunIndex(table.log).appendsOf(run.job()))
        .map(LogEntry::name)
        .containsExactly(run.name());
    assertThat(table.log.targetType()).hasValue("druid");
  }
}
