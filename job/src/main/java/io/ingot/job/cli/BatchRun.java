package io.ingot.job.cli;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.druid.DruidTarget;
import io.ingot.druid.publish.BatchLedger;
import io.ingot.druid.publish.Publisher;
import io.ingot.druid.record.Intent;
import io.ingot.druid.record.Receipt;
import io.ingot.druid.record.Run;
import io.ingot.druid.record.RunStart;
import io.ingot.druid.record.StagedSegment;
import io.ingot.job.IngotJob;
import io.ingot.job.JobInput;
import io.ingot.job.operator.AuditFiles;
import io.ingot.job.operator.Books;
import io.ingot.job.spec.JobSpec;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** One run of a batch spec: checks first, then the job, then the report. */
record BatchRun(
    Console console,
    JobSpec spec,
    Intent intent,
    Publisher publisher,
    Location folder,
    Input input) {

  /**
   * What a batch reads.
   *
   * @param identity the same for a rerun, which is how that finds the run before it
   * @param size see {@link Progress}
   */
  record Input(JobInput job, String identity, long size) {
    static Input of(List<Location.Entry> files) {
      return new Input(
          JobInput.files(files),
          files.stream()
              .map(
                  file -> "\n" + file.location().uri() + " " + file.bytes() + " " + file.modified())
              .sorted()
              .collect(Collectors.joining()),
          files.stream().mapToLong(Location.Entry::bytes).sum());
    }
  }

  /** Returns once the segments are committed. */
  Report execute(EmbeddedFlink flink, Instant started) throws Exception {
    Run run = Run.create(folder, spec.identity() + input.identity);
    Publisher.Outcome earlier;
    try {
      earlier = publisher.prepare(run, spec.druid().dataSource(), intent);
      if (earlier == null) {
        run.start(RunStart.ofThisProcess(publisher.address()));
      }
    } catch (IOException e) {
      throw new IngotException("cannot write in " + folder + ": " + Messages.cause(e), e);
    }
    if (earlier != null) {
      console.warn(
          "the run "
              + earlier.run().name()
              + " has already appended these files, so nothing is done; to append them once more, give --again");
      return new Report(
          Books.EMPTY,
          List.of(),
          folder,
          new Published(publisher.address(), List.of(earlier)),
          started);
    }

    StreamExecutionEnvironment env = flink.environment(new Configuration());
    IngotJob.build(
        env,
        spec.read(),
        input.job,
        new DruidTarget(
            spec.druid(), new BatchLedger(run, spec.druid().dataSource(), intent, publisher)),
        new AuditFiles(run.books(), folder, run.rejectsPrefix(), false));

    try (Progress progress = new Progress(console, input.size)) {
      flink.execute(env, "ingot " + spec.druid().dataSource(), progress::show);
    } finally {
      markEnded(run);
    }
    Publisher.Outcome outcome = outcome(run);
    List<StagedSegment> segments =
        run.records().stream()
            .filter(record -> record.id().equals(outcome.receipt().commit()))
            .flatMap(record -> record.segments().stream())
            .toList();
    return new Report(
        Books.readFrom(run.books()),
        segments,
        folder,
        new Published(publisher.address(), List.of(outcome)),
        started);
  }

  /** The committer runs in a task, and leaves its answer in deep storage. */
  private Publisher.Outcome outcome(Run run) throws IOException {
    for (Run candidate : Stream.concat(Stream.of(run), run.siblings().stream()).toList()) {
      for (Receipt receipt : candidate.receipts()) {
        if (receipt.target().equals(publisher.address()) || !candidate.equals(run)) {
          return new Publisher.Outcome(candidate, receipt, !candidate.equals(run));
        }
      }
    }
    throw new IllegalStateException("the job finished without a commit");
  }

  private void markEnded(Run run) {
    try {
      run.markEnded();
    } catch (IOException e) {
      console.warn(
          "cannot mark the run "
              + run.name()
              + " as ended, so ingot clean may need --older-than for it: "
              + Messages.cause(e));
    }
  }
}
