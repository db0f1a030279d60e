package io.ingot.sink.commit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ingot.io.retry.Backoff;
import io.ingot.io.retry.Failures;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whichever step fails, a commit lands once. */
class CommitProtocolTest {
  private final TestTable table = new TestTable(Duration.ofMinutes(1));

  static Stream<Arguments> failures() {
    return Stream.of(FakeServer.Step.values())
        .flatMap(step -> Stream.of(Arguments.of(step, true), Arguments.of(step, false)));
  }

  /** Only a commit that was tried before is looked for. */
  private static FakeServer.Step first(FakeServer.Step step) {
    return step == FakeServer.Step.FIND ? FakeServer.Step.REPLY_LOST : step;
  }

  @ParameterizedTest
  @MethodSource("failures")
  void aStreamsCommitLandsOnce(FakeServer.Step step, boolean crashes) throws IOException {
    List<StagedFile> files = TestTable.build(TestTable.STREAM);
    table.server.failOnce(first(step), crashes || step == FakeServer.Step.FIND);
    catchThrowable(() -> table.restore(1, files));
    if (step == FakeServer.Step.FIND) {
      table.server.failOnce(step, crashes);
      catchThrowable(() -> table.restore(1, files));
    }
    assertThat(table.server.hasFailed()).isTrue();
    table.restore(1, files);
    assertThat(table.server.landed()).containsExactly(files.get(0).path());
    assertThat(new StreamLog(table.log).read(1).outcomes()).hasSize(1);
  }

  @ParameterizedTest
  @MethodSource("failures")
  void anAppendThatIsRunAgainLandsOnce(FakeServer.Step step, boolean crashes) throws IOException {
    table.server.failOnce(first(step), crashes || step == FakeServer.Step.FIND);
    catchThrowable(() -> table.append(RunId.create("job")));
    if (step == FakeServer.Step.FIND) {
      table.server.failOnce(step, crashes);
      catchThrowable(() -> table.append(RunId.create("job")));
    }
    assertThat(table.server.hasFailed()).isTrue();
    Outcome outcome = table.append(RunId.create("job"));
    assertThat(table.server.landed()).hasSize(1).isEqualTo(outcome.record().paths());
    table.clean();
    assertThat(table.folder.find("file"::equals))
        .containsExactly(table.folder.child(table.server.landed().get(0)));
  }

  @Test
  void aTransientFailureIsRetriedWithinTheCommit() throws IOException {
    table.server.failOnce(FakeServer.Step.REPLY_LOST, false);
    assertThat(table.append(RunId.create("job")).earlier()).isFalse();
    assertThat(table.server.landed()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void storageMayGoDownAtAnyCall(boolean streams) throws IOException {
    Throwable failure;
    int calls = 0;
    do {
      TestTable own = new TestTable(Duration.ZERO);
      List<StagedFile> files = TestTable.build(TestTable.STREAM);
      Backoff.Action job =
          streams ? () -> own.restore(1, files) : () -> own.append(RunId.create("job"));

      own.store().goDownAfter(calls++);
      failure = catchThrowable(job::run);
      own.store().comeBack();
      assertThat(failure == null || Failures.isTransient(failure)).as("%s", failure).isTrue();
      job.run();
      assertThat(own.server.landed()).hasSize(1);
    } while (failure != null);
    assertThat(calls).isGreaterThan(20);
  }

  @Test
  void aSecondStreamOrOlderStateIsRefusedAlsoOnceItsNumberIsFolded() throws IOException {
    List<StagedFile> first = TestTable.build(TestTable.STREAM);
    table.stream().commit(1, () -> first);
    for (int sequence = 2; sequence <= 2 * CommitLog.BLOCK; sequence++) {
      table.stream().commit(sequence, () -> TestTable.build(TestTable.STREAM));
    }
    assertThat(table.log.unfolded(table.log.stream())).hasSize(CommitLog.BLOCK);
    for (int sequence : List.of(1, 2 * CommitLog.BLOCK)) {
      assertThatThrownBy(
              () -> table.stream().commit(sequence, () -> TestTable.build(TestTable.STREAM)))
          .hasMessageContaining("would count rows twice");
    }
    assertThatThrownBy(() -> table.stream().resume(2 * CommitLog.BLOCK - 1))
        .hasMessageContaining("would count rows twice");
    assertThatThrownBy(() -> table.stream().commit(2 * CommitLog.BLOCK + 2, () -> first))
        .hasMessageContaining("lacks commit");
    table.stream().commit(1, () -> first);
    List<String> recorded = new ArrayList<>();
    new StreamLog(table.log)
        .forEachAfter(0, entry -> recorded.addAll(entry.outcomes().get(0).record().paths()));
    assertThat(table.server.landed()).hasSize(2 * CommitLog.BLOCK).isEqualTo(recorded);
  }

  @Test
  void aFoldedAppendIsStillRecognized() throws IOException {
    RunId old = new RunId(RunId.create("job").name().replaceFirst("^\\d{8}", "20200101"));
    table.append(old);
    table.append(RunId.create("another job"));
    List<LogEntry> before = table.log.readRuns();
    assertThat(table.clean().leftovers()).isEmpty();
    assertThat(table.log.unfolded(table.log.runs())).hasSize(1).doesNotContain(old.name());
    assertThat(table.log.readRuns()).isEqualTo(before);
    assertThat(table.append(RunId.create("job")).entry()).isEqualTo(old.name());
    assertThat(table.clean().leftovers()).isEmpty();
    assertThat(table.server.landed()).hasSize(2);
  }

  @Test
  void aDamagedRecordIsALastingFailure() throws IOException {
    List<StagedFile> files = TestTable.build(TestTable.STREAM);
    table.restore(1, files);
    table
        .folder
        .find(name -> name.startsWith("commit-"))
        .get(0)
        .replace("{damaged".getBytes(UTF_8));
    assertThatThrownBy(() -> Failures.guard(() -> table.restore(1, files)))
        .isInstanceOf(SuppressRestartsException.class)
        .cause()
        .hasMessageContaining("is damaged");
  }
}
