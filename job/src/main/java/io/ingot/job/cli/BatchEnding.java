package io.ingot.job.cli;

import io.ingot.druid.publish.BatchLedger;
import io.ingot.job.operator.Books;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import io.ingot.druid.overlord.LoadWaiter;
import org.jspecify.annotations.Nullable;
import io.ingot.druid.publish.Publisher;
import io.ingot.druid.record.Receipt;
import io.ingot.druid.record.Run;
import io.ingot.druid.record.StagedSegment;
import java.util.stream.Stream;
import static java.nio.charset.StandardCharsets.UTF_8;
/**
 * What follows a batch's commit. It runs in the committer, as no client may be left to do it.
 *
 * @param waiter null unless the job itself is to wait for Druid
 */
record BatchEnding(Run run, String target, Instant started, @Nullable LoadWaiter waiter) implements BatchLedger.Ending {
  @Override
  public void afterCommit() throws IOException {
    Report report = report();
    run.report().writeWhole((report.json() + "\n").getBytes(UTF_8));
    run.markEnded();
    report.published().await(waiter);
  }

  Report report() throws IOException {
    Publisher.Outcome outcome = outcome();
    List<StagedSegment> segments =
        run.records().stream()
            .filter(record -> record.id().equals(outcome.receipt().commit()))
            .flatMap(record -> record.segments().stream())
            .toList();
    return new Report(Books.readFrom(run.books()), segments, run.folder(), new Published(target, List.of(outcome)), started);
  }

  private Publisher.Outcome outcome() throws IOException {
    for (Run candidate : Stream.concat(Stream.of(run), run.siblings().stream()).toList()) {
      for (Receipt receipt : candidate.receipts()) {
        if (receipt.target().equals(target) || !candidate.equals(run)) {
          return new Publisher.Outcome(candidate, receipt, !candidate.equals(run));
        }
      }
    }
    throw new IllegalStateException("the job finished without a commit");
  }
}
