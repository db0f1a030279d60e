package io.ingot.sink.commit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Starting and committing make the same calls to storage, and list as much, however long the log
 * is.
 */
class CommitCostTest {
  /**
   * The log as that many commits leave it. The folded ones are written a block at a time, for
   * speed.
   */
  private static MemoryStore.Cost ofStream(int earlier) throws IOException {
    TestTable table = new TestTable(Duration.ZERO);
    table.stream().start("fake");
    int folded = Math.max(0, earlier / CommitLog.BLOCK - 1) * CommitLog.BLOCK;
    List<CommitRecord> records =
        List.of(new CommitRecord("events", TestTable.APPEND, TestTable.build(TestTable.STREAM)));
    for (int first = 1; first <= folded; first += CommitLog.BLOCK) {
      table.log.writeFolded(
          IntStream.range(first, first + CommitLog.BLOCK)
              .mapToObj(
                  number ->
                      new LogEntry(StreamLog.name(number), null, false, false, records, List.of()))
              .toList());
    }
    for (int sequence = folded + 1; sequence <= earlier; sequence++) {
      table.stream().commit(sequence, () -> TestTable.build(TestTable.STREAM));
    }
    return table
        .store()
        .measure(() -> table.restore(earlier + 1, TestTable.build(TestTable.STREAM)));
  }

  private static MemoryStore.Cost ofBatch(int earlier) throws IOException {
    TestTable table = new TestTable(Duration.ZERO);
    table.append(RunId.create("the first job"));
    for (int run = 1; run < earlier; run++) {
      String job = Strings.padStart(Integer.toString(run), 16, '0');
      String name = "20240301T000000.000Z-" + job + "-" + job;
      table.store().touch("/events/_runs/" + name + "/ended");
      table.store().touch("/events/_runs/index/appends/" + job + "/" + name);
    }
    return table.store().measure(() -> table.append(RunId.create("a new job")));
  }

  @Test
  void aStreamCostsTheSameAfter100000CommitsAsAfterTen() throws IOException {
    MemoryStore.Cost early = ofStream(10);
    assertThat(ofStream(100_010)).isEqualTo(early);
    assertThat(early.calls()).isLessThan(60);
  }

  @Test
  void aBatchCostsTheSameAfter100000RunsAsAfterTen() throws IOException {
    MemoryStore.Cost early = ofBatch(10);
    assertThat(ofBatch(100_000)).isEqualTo(early);
    assertThat(early.calls()).isLessThan(80);
  }
}
