package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Intent;
import io.ingot.druid.record.Receipt;
import io.ingot.druid.record.Run;
import io.ingot.druid.record.StagedSegment;
import io.ingot.sink.retry.Backoff;
import io.ingot.sink.retry.TransientException;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Commits to a live Druid exactly once. It rests on three rules:
 *
 * <ol>
 *   <li>A commit's files are recorded in deep storage before Druid hears of them.
 *   <li>Each try first fences all others of its job, so that none is still in flight.
 *   <li>It then looks for the recorded files among Druid's segments, and commits only if none is
 *       there.
 * </ol>
 *
 * So a lost reply, a failover and a rerun after {@code kill -9} all take the same path.
 *
 * @param patience how long to wait for locks and to try again
 */
public record LivePublisher(Catalog catalog, Duration patience) implements Publisher {
  private static final Duration PATIENCE_AT_START = Duration.ofSeconds(3);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);

  @Override
  public String address() {
    return catalog.address();
  }

  @Override
  public @Nullable Outcome prepare(Run run, String dataSource, Intent intent) throws IOException {
    List<Recorded> rivals = rivals(run, intent);
    Optional<Outcome> landed =
        ask(
            () -> {
              catalog.check(dataSource, intent);
              catalog.fence(dataSource, run.job());
              return findLanded(rivals);
            });
    if (landed.isPresent()) {
      settle(landed.get());
    }
    return landed.orElse(null);
  }

  @Override
  public Outcome publish(Run run, CommitRecord record) throws IOException {
    run.checkNotAbandoned();
    Tries tries = new Tries(run, record, run.add(record));
    Outcome outcome;
    try {
      outcome = tries.backoff.retry("cannot publish to " + address(), tries::next);
    } catch (IngotException e) {
      throw new IngotException(
          e.getMessage()
              + "\n  The segments are kept. To publish them without building them again: ingot publish "
              + run.folder(),
          e);
    }
    settle(outcome);
    return outcome;
  }

  @Override
  public List<JsonNode> used(Location folder, List<Interval> intervals) throws IOException {
    return ask(() -> catalog.used(folder.name(), intervals));
  }

  /**
   * The commit of a run that has landed here, if any. Only after a fence is an empty answer final.
   */
  Optional<Outcome> landed(Run run) throws IOException {
    List<Recorded> own = recorded(List.of(run));
    return ask(() -> findLanded(own));
  }

  /** Puts a question to the catalog, with retries. */
  public <T> T ask(Backoff.Call<T> question) throws IOException {
    return new Backoff(PATIENCE_AT_START, LONGEST_PAUSE).retry("cannot use " + address(), question);
  }

  private record Recorded(Run run, CommitRecord record, List<Receipt> receipts) {}

  /** The tries at one commit. */
  private final class Tries {
    final Backoff backoff = new Backoff(patience, LONGEST_PAUSE);
    private final Run run;
    private final CommitRecord record;
    private final boolean justRecorded;
    private boolean sent;
    private List<String> replaced = List.of();

    Tries(Run run, CommitRecord record, boolean justRecorded) {
      this.run = run;
      this.record = record;
      this.justRecorded = justRecorded;
    }

    Outcome next() throws IOException {
      try (Catalog.Session session = catalog.open(record.dataSource(), run.job())) {
        // Read after the fence: a rival records its files before it takes its lease.
        List<Recorded> rivals = inStorage(() -> rivals(run, record.intent()));
        Optional<Outcome> landed =
            findLanded(
                rivals.stream()
                    .filter(
                        rival -> sent || !justRecorded || !rival.record.id().equals(record.id()))
                    .toList());
        if (landed.isPresent()) {
          return asOwn(landed.get());
        }
        inStorage(
            () -> {
              run.checkNotAbandoned();
              CommitFiles.checkSizes(run.folder(), record);
              return run;
            });
        sent = true;
        session.commit(run.folder(), record, backoff, ids -> replaced = ids);
        // Druid reports success also when it has skipped a segment whose id was taken.
        return asOwn(
            findLanded(List.of(new Recorded(run, record, List.of())))
                .orElseThrow(
                    () ->
                        new TransientException(
                            "it accepted the commit, but does not list its segments")));
      }
    }

    private Outcome asOwn(Outcome outcome) {
      Receipt receipt = outcome.receipt();
      return sent && receipt.commit().equals(record.id())
          ? new Outcome(
              run,
              new Receipt(receipt.target(), receipt.commit(), receipt.segments(), replaced),
              false)
          : outcome;
    }
  }

  /** Trouble in deep storage is not waited out: its file system has had its own retries. */
  private static <T> T inStorage(Backoff.Call<T> work) {
    try {
      return work.make();
    } catch (IOException e) {
      throw new IngotException("cannot publish: " + Messages.cause(e), e);
    }
  }

  /** The commits of which at most one may land. Replacing twice is harmless, and may be meant. */
  private static List<Recorded> rivals(Run run, Intent intent) throws IOException {
    return recorded(intent.append() && !intent.again() ? run.siblings() : List.of(run));
  }

  private static List<Recorded> recorded(List<Run> runs) throws IOException {
    List<Recorded> all = new ArrayList<>();
    for (Run run : runs) {
      for (CommitRecord record : run.records()) {
        all.add(
            new Recorded(
                run,
                record,
                run.receipts().stream()
                    .filter(receipt -> receipt.commit().equals(record.id()))
                    .toList()));
      }
    }
    return all;
  }

  private static boolean hasLostFiles(Run run, CommitRecord record) throws IOException {
    for (StagedSegment segment : record.segments()) {
      if (run.folder().child(segment.path()).entry() == null) {
        return true;
      }
    }
    return false;
  }

  private Optional<Outcome> findLanded(List<Recorded> candidates) throws IOException {
    // A run may have published only some of its files, under a record of their own: that comes
    // first.
    for (Recorded candidate :
        candidates.stream()
            .sorted(Comparator.comparingInt(found -> found.record.segments().size()))
            .toList()) {
      Optional<Receipt> receipt =
          candidate.receipts.stream().filter(found -> found.target().equals(address())).findFirst();
      if (receipt.isEmpty()) {
        receipt = askDruid(candidate);
      }
      if (receipt.isPresent()) {
        return Optional.of(new Outcome(candidate.run, receipt.get(), true));
      }
    }
    return Optional.empty();
  }

  private Optional<Receipt> askDruid(Recorded candidate) throws IOException {
    CommitRecord record = candidate.record;
    List<String> paths = record.paths();
    Map<String, ObjectNode> known =
        KnownFiles.find(catalog, record.dataSource(), paths, record.intervals());
    if (known.size() == paths.size()) {
      return Optional.of(
          new Receipt(address(), record.id(), List.copyOf(known.values()), List.of()));
    }
    // Druid deletes the files of segments that it has compacted and killed, and forgets them.
    boolean lostFiles = inStorage(() -> hasLostFiles(candidate.run, record));
    Optional<Receipt> elsewhere =
        candidate.receipts.stream()
            .filter(receipt -> !receipt.target().equals(StoragePublisher.ADDRESS))
            .findFirst();
    if (lostFiles && (elsewhere.isPresent() || !known.isEmpty())) {
      return Optional.of(
          elsewhere.orElseGet(
              () -> new Receipt(address(), record.id(), List.copyOf(known.values()), List.of())));
    }
    if (!known.isEmpty()) {
      throw new IngotException(
          "Druid lists only "
              + known.size()
              + " of the "
              + paths.size()
              + " segments of the run "
              + candidate.run.name()
              + ", which happens when another program inserts segments by SQL; replace these intervals to repair them");
    }
    if (lostFiles && record.intent().append() && candidate.receipts.isEmpty()) {
      throw new IngotException(
          "cannot tell whether the run "
              + candidate.run.name()
              + " has appended these rows: its files are gone, and Druid does not list them."
              + " If the rows are not in Druid, run the job with --again");
    }
    return Optional.empty();
  }

  private void settle(Outcome outcome) {
    try {
      CommitFiles.settle(outcome.run(), outcome.receipt());
    } catch (IOException e) {
      throw new IngotException(
          "the segments are published, but their descriptors cannot be written in "
              + outcome.run().folder()
              + ": "
              + Messages.cause(e)
              + "\n  To finish: ingot publish "
              + outcome.run().folder(),
          e);
    }
  }
}
