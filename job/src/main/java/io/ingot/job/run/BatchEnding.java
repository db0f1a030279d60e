package io.ingot.job.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ingot.druid.overlord.LoadWaiter;
import io.ingot.druid.publish.Publisher;
import io.ingot.druid.record.Receipt;
import io.ingot.druid.record.Run;
import io.ingot.job.operator.Books;
import io.ingot.job.report.Published;
import io.ingot.job.report.Report;
import io.ingot.sink.Ending;
import io.ingot.sink.table.Landed;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What follows a batch's commit to Druid.
 *
 * @param runs the base's, then each view's
 * @param waiter null unless the job itself is to wait for Druid
 */
record BatchEnding(List<Run> runs, String target, Instant started, @Nullable LoadWaiter waiter)
    implements Ending {
  @Override
  public void afterCommit() throws IOException {
    Report report = report();
    runs.get(0).report().replace((report.json() + "\n").getBytes(UTF_8));
    for (Run run : runs) {
      run.markEnded();
    }
    report.published().await(waiter);
  }

  Report report() throws IOException {
    List<Publisher.Outcome> outcomes = new ArrayList<>();
    Map<String, List<Landed.File>> tables = new LinkedHashMap<>();
    for (Run run : runs) {
      Publisher.Outcome outcome = outcome(run);
      outcomes.add(outcome);
      tables.put(
          run.folder().name(),
          outcome.run().records().stream()
              .filter(record -> record.id().equals(outcome.receipt().commit()))
              .flatMap(record -> record.segments().stream())
              .map(
                  segment ->
                      new Landed.File(
                          segment.path(),
                          segment.interval(),
                          "",
                          segment.shardSpec().path("partitionNum").asInt(),
                          segment.rows(),
                          segment.bytes()))
              .toList());
    }
    Run base = runs.get(0);
    List<Landed.File> segments = requireNonNull(tables.remove(base.folder().name()));
    return new Report(
        Books.readFrom(base.books()),
        outcomes.get(0).earlier() ? List.of() : segments,
        base.folder(),
        Published.of(target, outcomes),
        tables,
        started);
  }

  private Publisher.Outcome outcome(Run run) throws IOException {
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
