package io.ingot.sink.commit;

import io.ingot.io.retry.Backoff;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.joda.time.Interval;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes a recorded commit exactly once, for batches and streams and for every target.
 *
 * <ol>
 *   <li>The commit's files are recorded in the log before the target hears of them.
 *   <li>Each attempt first fences all others of its job, so that none is still in flight.
 *   <li>It then asks whether a recorded commit has landed, and publishes only if none has.
 *   <li>A receipt goes into the log.
 * </ol>
 *
 * So a lost reply, a failover and a rerun after {@code kill -9} all take the same path.
 *
 * @param timeout how long one commit may wait for locks and retry
 */
public record CommitProtocol(CommitLog log, Publisher publisher, Duration timeout)
    implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(CommitProtocol.class);
  private static final Duration QUESTION_TIMEOUT = Duration.ofSeconds(3);

  /** For a stream that leaves another stream's marker as it is. */
  public CommitProtocol withoutMarker() {
    return new CommitProtocol(log, publisher.withoutMarker(), timeout);
  }

  /** Puts a question to the target outside a commit, with a few retries. */
  public <T> T ask(Backoff.Call<T> question) throws IOException {
    return publisher.isLive()
        ? new Backoff(QUESTION_TIMEOUT).retry("cannot use " + publisher.address(), question)
        : question.make();
  }

  public List<StoredSegment> segments(List<Interval> intervals) throws IOException {
    return ask(() -> publisher.segments(log, intervals));
  }

  /** It is the first step of a commit, so it waits for a server as long as a commit does. */
  List<Change> changes(CommitRecord record) throws IOException {
    return publisher.isLive()
        ? new Backoff(timeout)
            .retry("cannot publish to " + publisher.address(), () -> publisher.changes(log, record))
        : publisher.changes(log, record);
  }

  void check(String table, Intent intent) throws IOException {
    ask(Backoff.Call.of(() -> publisher.check(table, intent)));
  }

  void fence(String job) throws IOException {
    ask(Backoff.Call.of(() -> publisher.fence(log, job)));
  }

  /**
   * Takes steps 2 and 3.
   *
   * @param entry as it was before the record was written
   * @param rivals reads the entries, this one among them, of which at most one record may land
   */
  Outcome publish(
      LogEntry entry, CommitRecord record, String job, Backoff.Call<List<LogEntry>> rivals)
      throws IOException {
    LOG.info(
        "Recorded commit {} of {} as entry {}, with {} files",
        record.id(),
        record.table(),
        entry.name(),
        record.files().size());
    Attempts attempts = new Attempts(entry, record, job, rivals);
    // Deep storage is not waited for, as its file system has had its own retries.
    Backoff backoff = attempts.request.backoff();
    return publisher.isLive()
        ? backoff.retry("cannot publish to " + publisher.address(), attempts::next)
        : attempts.next();
  }

  /** The attempts at one commit. */
  private final class Attempts {
    private final Publisher.Request request;
    private final Backoff.Call<List<LogEntry>> rivals;
    private final String id;
    private final boolean recordedBefore;
    private boolean sent;
    private List<String> replaced = List.of();

    Attempts(LogEntry entry, CommitRecord record, String job, Backoff.Call<List<LogEntry>> rivals) {
      this.rivals = rivals;
      // An attempt that repeats a commit whose reply was lost finds nothing left to replace.
      request =
          new Publisher.Request(
              log,
              entry,
              record,
              job,
              new Backoff(timeout),
              names -> replaced = names.isEmpty() ? replaced : names);
      id = record.id();
      recordedBefore = entry.records().stream().anyMatch(other -> other.id().equals(id));
    }

    Outcome next() throws IOException {
      long start = System.nanoTime();
      String name = request.entry().name();
      try (Publisher.Attempt attempt = publisher.begin(request)) {
        // The rivals are read after the fence, because each records its files before it begins.
        Optional<Outcome> landed =
            find(rivals.make(), record -> sent || recordedBefore || !record.id().equals(id));
        if (landed.isPresent()) {
          Receipt receipt = landed.get().receipt();
          return sent && receipt.commit().equals(id) ? own(receipt) : landed.get();
        }
        log.checkNotAbandoned(name);
        sent = true;
        Receipt receipt = attempt.publish();
        LOG.info(
            "Published commit {} of {} to {} in {} ms, replacing {} segments",
            id,
            request.record().table(),
            publisher.address(),
            TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start),
            replaced.size());
        return own(receipt);
      }
    }

    private Outcome own(Receipt receipt) {
      return new Outcome(
          request.entry().name(), request.record(), receipt.replacing(replaced), false);
    }
  }

  /**
   * The commit of some entries that has landed here. An empty answer is final only after a fence.
   */
  Optional<Outcome> find(List<LogEntry> entries, Predicate<CommitRecord> mayHaveLanded)
      throws IOException {
    for (LogEntry entry : entries) {
      // A run may have published only some of its files, under a record of their own.
      for (CommitRecord record :
          entry.records().stream()
              .filter(mayHaveLanded)
              .sorted(Comparator.comparingInt(some -> some.files().size()))
              .toList()) {
        Optional<Receipt> receipt = entry.receiptFrom(publisher.address());
        if (receipt.isEmpty()) {
          receipt = publisher.find(log, entry, record);
        }
        if (receipt.isPresent() && receipt.get().commit().equals(record.id())) {
          LOG.info(
              "Commit {} of {} in entry {} has landed already",
              record.id(),
              record.table(),
              entry.name());
          return Optional.of(new Outcome(entry.name(), record, receipt.get(), true));
        }
      }
    }
    return Optional.empty();
  }

  /** Takes step 4, and lets the publisher do what follows from the receipt. */
  Outcome settle(Outcome outcome) throws IOException {
    Receipt receipt = log.add(outcome.entry(), outcome.receipt());
    Outcome settled = new Outcome(outcome.entry(), outcome.record(), receipt, outcome.earlier());
    publisher.afterCommit(log, settled);
    return settled;
  }
}
