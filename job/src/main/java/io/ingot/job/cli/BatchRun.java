package io.ingot.job.cli;

import io.ingot.job.operator.AuditFiles;
import io.ingot.job.operator.Books;
import java.util.stream.Collectors;
import io.ingot.druid.DruidTarget;
import java.io.IOException;
import io.ingot.core.IngotException;
import io.ingot.job.IngotJob;
import java.time.Instant;
import io.ingot.druid.record.Intent;
import io.ingot.job.spec.JobSpec;
import java.util.List;
import io.ingot.sink.storage.Location;
import io.ingot.core.Messages;
import io.ingot.druid.publish.Publisher;
import io.ingot.druid.record.Receipt;
import io.ingot.druid.record.Run;
import io.ingot.druid.record.RunStart;
import io.ingot.druid.record.StagedSegment;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
/** One run of a batch spec: checks first, then the job, then the report. */
record BatchRun(Console console, JobSpec spec, Intent intent, Publisher publisher, Location folder, List<Location.Entry> files) {

  /** Returns once the segments are committed. */
  Report execute(EmbeddedFlink flink, Instant started) throws Exception {
    // A rerun has the same spec and the same files, which is how it finds the run before it.
    Run run = Run.create(folder, spec.identity() + files.stream()
        .map(file -> "\n" + file.location().uri() + " " + file.bytes() + " " + file.modified()).sorted().collect(Collectors.joining()));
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
      console.warn("the run " + earlier.run().name() + " has already appended these files, so nothing is done; to append them once more, give --again");
      return new Report(Books.EMPTY, List.of(), folder, new Published(publisher.address(), List.of(earlier)), started);
    }

    StreamExecutionEnvironment env = flink.environment();
    IngotJob.build(env, spec.read(), files, new DruidTarget(spec.druid(), run, intent, publisher), new AuditFiles(run.books(), folder, run.rejectsPrefix()));
    
    try (Progress progress = new Progress(console, files)) {
      flink.execute(env, "ingot " + spec.druid().dataSource(), progress::show);
    } finally {
      markEnded(run);
    }
    Publisher.Outcome outcome = outcome(run);
    List<StagedSegment> segments = run.records().stream().filter(record -> record.id().equals(outcome.receipt().commit())).flatMap(record -> record.segments().stream()).toList();
    return new Report(Books.readFrom(run.books()), segments, folder, new Published(publisher.address(), List.of(outcome)), started);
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
      console.warn("cannot mark the run " + run.name() + " as ended, so ingot clean may need --older-than for it: " + Messages.cause(e));
    }
  }
}
