package io.ingot.sink.commit;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.RangeSet;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.time.Bucketing;
import io.ingot.io.retry.Backoff;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.druid.java.util.common.Intervals;
import org.joda.time.Interval;

/**
 * Makes the one commit of a batch's run.
 *
 * @param views how the views of this table are cut
 */
public record BatchCommitter(
    CommitProtocol protocol, RunId run, Intent intent, List<Bucketing> views)
    implements TableCommitter {
  @Override
  public String key() {
    return run.key();
  }

  /** The same for every run of the job. */
  public String job() {
    return run.job();
  }

  /** Where the run keeps a file of its own, such as its report. */
  public Location file(String name) {
    return log().folderOf(run.name()).child(name);
  }

  /**
   * Before any input is read, checks the target and settles what earlier runs of the job have left.
   *
   * @return the commit by which an earlier run has already appended these rows
   */
  public Optional<Outcome> prepare(String targetType) throws IOException {
    protocol.check(folder().name(), intent);
    log().reserveFor(targetType);
    for (LogEntry earlier :
        protocol.publisher().isLive() ? List.<LogEntry>of() : index().unfinished()) {
      if (earlier.run().job().equals(job()) && !earlier.name().equals(run.name())) {
        findAndSettle(List.of(earlier));
      }
    }
    List<LogEntry> appends = intent.landsOncePerJob() ? index().appendsOf(job()) : List.of();
    protocol.fence(job());
    return findAndSettle(appends);
  }

  /** Says in the log who runs this batch, so that the cleaner can tell when it is over. */
  public void start(RunStart start) throws IOException {
    log().markStarted(run, start);
  }

  Optional<Outcome> findAndSettle(List<LogEntry> entries) throws IOException {
    Optional<Outcome> landed = protocol.ask(() -> protocol.find(entries, record -> true));
    return landed.isEmpty() ? landed : Optional.of(settle(landed.get()));
  }

  @Override
  public void commit(long sequence, Backoff.Call<List<StagedFile>> files) throws IOException {
    LogEntry entry = log().read(run.name());
    if (entry.receiptFrom(protocol.publisher().address()).isEmpty()
        || findAndSettle(List.of(entry)).isEmpty()) {
      CommitRecord record = new CommitRecord(folder().name(), intent, files.make());
      for (Bucketing view : intent.append() ? List.<Bucketing>of() : views) {
        checkViewWillAgree(record, view);
      }
      publish(entry, record);
    }
  }

  Outcome publish(LogEntry entry, CommitRecord record) throws IOException {
    log().checkNotAbandoned(run.name());
    Location file = log().fileOf(run.name(), record);
    if (file.entry() == null) {
      protocol.publisher().validate(log(), entry, record);
      index().add(run, intent, !protocol.publisher().isLive());
      file.createOnce(CommitLog.encode(record));
    }
    Outcome outcome;
    try {
      outcome = protocol.publish(entry, record, job(), this::rivals);
    } catch (IngotException | IOException e) {
      if (!protocol.publisher().isLive()) {
        throw e;
      }
      throw new IngotException(
          e.getMessage()
              + "\n  The segments are kept. To publish them without building them again: "
              + publishCommand(),
          e);
    }
    Outcome settled = settle(outcome);
    if (!outcome.entry().equals(run.name())) {
      index().finish(run);
    }
    return settled;
  }

  /** Replacing twice is harmless, and may be meant, so only an append has other runs for rivals. */
  private List<LogEntry> rivals() throws IOException {
    return intent.landsOncePerJob() ? index().appendsOf(job()) : List.of(log().read(run.name()));
  }

  private Outcome settle(Outcome outcome) {
    try {
      Outcome settled = protocol.settle(outcome);
      index().finish(new RunId(outcome.entry()));
      return settled;
    } catch (IOException e) {
      throw new IngotException(
          "the segments are committed, but "
              + folder()
              + " cannot be written to: "
              + Messages.cause(e)
              + "\n  To finish: "
              + (protocol.publisher().isLive() ? publishCommand() : "run the job again"),
          e);
    }
  }

  private String publishCommand() {
    return "ingot publish " + folder() + ", with this run's --overlord or with --spec";
  }

  /**
   * A view's segment is replaced whole, so no old rows may stay beside the new ones in the base.
   */
  private void checkViewWillAgree(CommitRecord record, Bucketing view) throws IOException {
    RangeSet<Long> kept =
        Spans.of(
            Bucketing.uniform(
                    requireNonNull(view.segmentGranularity()),
                    view.queryGranularity(),
                    record.intervals())
                .intervals());
    kept.removeAll(Spans.of(record.intervals()));
    List<Interval> gaps =
        kept.asRanges().stream()
            .map(gap -> Intervals.utc(gap.lowerEndpoint(), gap.upperEndpoint()))
            .toList();
    if (gaps.isEmpty()) {
      return;
    }
    Optional<Interval> old =
        protocol.segments(gaps).stream()
            .flatMap(segment -> segment.visible().stream())
            .min(Comparator.comparingLong(Interval::getStartMillis));
    if (old.isPresent()) {
      throw new IngotException(
          "the input has no rows for "
              + old.get()
              + ", so "
              + record.table()
              + " would keep its old rows there and a view would lose them; add the missing input, or set dropExisting");
    }
  }

  @Override
  public void finish(long sequence) throws IOException {
    if (sequence == 0 && !intent.dropIntervals().isEmpty()) {
      commit(sequence, List::of);
    }
    end();
  }

  /** Says in the log that the run writes nothing more. */
  public void end() throws IOException {
    log().markEnded(run);
  }

  /** What the finished run committed: its own files, or those of the run that it found landed. */
  public Outcome outcome() throws IOException {
    for (LogEntry entry : Iterables.concat(List.of(log().read(run.name())), rivals())) {
      boolean own = entry.name().equals(run.name());
      // Another run's commit may have landed under an earlier address of the target.
      for (Outcome outcome : Lists.reverse(entry.outcomes())) {
        String target = outcome.receipt().target();
        if (target.equals(protocol.publisher().address())
            || (!own && !target.equals(Publisher.STORAGE))) {
          return new Outcome(entry.name(), outcome.record(), outcome.receipt(), !own);
        }
      }
    }
    throw new IllegalStateException("the job finished without a commit");
  }

  private CommitLog log() {
    return protocol.log();
  }

  private RunIndex index() {
    return new RunIndex(log());
  }
}
