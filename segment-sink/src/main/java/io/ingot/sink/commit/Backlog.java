package io.ingot.sink.commit;

import com.google.common.collect.Lists;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.io.retry.Backoff;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.druid.java.util.common.Intervals;
import org.joda.time.Interval;

/**
 * Publishes what earlier runs have left in a table's folder, oldest first. No run may hide what was
 * committed after it began.
 */
public final class Backlog {
  private final CommitProtocol protocol;
  private final boolean allowShrink;
  private final Consumer<String> warnings;
  private final List<Outcome> outcomes = new ArrayList<>();
  private final List<String> overtaken = new ArrayList<>();

  /** For each file of a run, when the run's rows count as committed. */
  private final Map<String, Long> committed = new HashMap<>();

  /** Where this call has itself emptied intervals. */
  private final RangeSet<Long> emptied = TreeRangeSet.create();

  private Backlog(CommitProtocol protocol, boolean allowShrink, Consumer<String> warnings) {
    this.protocol = protocol;
    this.allowShrink = allowShrink;
    this.warnings = warnings;
  }

  /**
   * Returns each run's commit, whether it landed now or before. Where no server is named, only a
   * {@link HeldRun} is left to publish.
   *
   * @param allowShrink whether an interval may lose any share of its events
   */
  public static List<Outcome> publish(
      CommitProtocol protocol, boolean allowShrink, Consumer<String> warnings) throws IOException {
    Backlog backlog = new Backlog(protocol, allowShrink, warnings);
    for (Backoff.Action step : backlog.plan()) {
      step.run();
    }
    if (!backlog.overtaken.isEmpty()) {
      throw new IngotException(
          String.join("; ", backlog.overtaken)
              + ", so publishing it would bring old rows back; run its job again. Every other run is published");
    }
    return backlog.outcomes;
  }

  private Deque<Backoff.Action> plan() throws IOException {
    // Newest first, to learn what a later run has replaced: older rows must not come back.
    RangeSet<Long> replacedTime = TreeRangeSet.create();
    Set<String> replacedPartitions = new HashSet<>();
    RangeSet<Long> landedTime = TreeRangeSet.create();
    Deque<Backoff.Action> steps = new ArrayDeque<>();
    Optional<HeldRun> held = HeldRun.latest(protocol.log());
    List<LogEntry> runs =
        protocol.log().readRuns().stream()
            .filter(entry -> !entry.abandoned())
            .sorted(Comparator.comparingLong(Backlog::place))
            .toList();
    for (LogEntry entry : Lists.reverse(runs)) {
      if (held.isPresent() && held.get().run().equals(entry.name())) {
        boolean superseded =
            held.get().record().intervals().stream()
                .map(Spans::range)
                .anyMatch(replacedTime::intersects);
        steps.addFirst(() -> finish(entry, held.get(), superseded));
        continue;
      } else if (entry.records().isEmpty()) {
        continue;
      }
      CommitRecord record =
          Collections.max(
              entry.records(),
              Comparator.comparingInt((CommitRecord some) -> some.files().size())
                  .thenComparingInt(some -> entry.receiptsOf(some).size()));
      // Publishing a run that deep storage has committed does not make its rows any newer.
      long millis =
          entry.commitsInStorage()
              ? place(entry)
              : entry.receipts().stream().mapToLong(Receipt::millis).min().orElse(place(entry));
      entry.records().forEach(some -> some.paths().forEach(path -> committed.put(path, millis)));
      if (!protocol.publisher().isLive()) {
        continue;
      } else if (!record.describesItsFiles()) {
        warnings.accept(
            "the run "
                + entry.name()
                + " is left out, as an earlier release recorded too little of it; run its job again");
        continue;
      }
      protocol.check(record.table(), record.intent());
      Optional<Outcome> landed = committer(entry, record).findAndSettle(List.of(entry));
      CommitRecord rest = without(replacedTime, replacedPartitions, record);
      if (landed.isPresent()) {
        steps.addFirst(() -> outcomes.add(landed.get()));
      } else if (rest.intervals().stream().map(Spans::range).anyMatch(landedTime::intersects)) {
        overtaken.add("a later run has replaced part of a segment of the run " + entry.name());
        continue;
      } else if (!rest.files().isEmpty()
          || (record.files().isEmpty() && !rest.intervals().isEmpty())) {
        steps.addFirst(() -> commit(entry, rest));
      }
      if (landed.isEmpty() && rest.files().size() < record.files().size()) {
        warnings.accept(
            Messages.count(record.files().size() - rest.files().size(), "segment")
                + " of the run "
                + entry.name()
                + " left out, as a later run replaces their intervals");
      }
      if (!record.intent().append()) {
        replacedTime.addAll(Spans.of(record.intervals()));
        if (landed.isPresent()
            && record.files().stream().allMatch(file -> file.partition().isEmpty())) {
          landedTime.addAll(Spans.of(record.intervals()));
        }
        record.files().forEach(file -> replacedPartitions.add(file.partition()));
      }
    }
    return steps;
  }

  /** A run's place in time. In deep storage, an append joins what is there when it commits. */
  private static long place(LogEntry entry) {
    return entry
        .receiptFrom(Publisher.STORAGE)
        .filter(receipt -> entry.records().stream().anyMatch(record -> record.intent().append()))
        .map(Receipt::millis)
        .orElse(entry.run().started().toEpochMilli());
  }

  private void finish(LogEntry entry, HeldRun held, boolean superseded) throws IOException {
    if (!allowShrink) {
      if (!superseded) {
        warnings.accept(
            "the run "
                + entry.name()
                + " is left out, as it would lose too many events; --allow-shrink publishes it");
      }
      return;
    } else if (!protocol.publisher().isLive() && !entry.commitsInStorage()) {
      throw new UsageException(
          "the run "
              + entry.name()
              + " was made for a live Druid; name it with --overlord or --spec");
    }
    Optional<Outcome> landed = committer(entry, held.record()).findAndSettle(List.of(entry));
    landed.ifPresent(outcomes::add);
    if (landed.isEmpty() && superseded) {
      overtaken.add("a later run has replaced intervals of the refused run " + entry.name());
    } else if (landed.isPresent() || commit(entry, held.record())) {
      outcomes.addAll(held.publishViews(protocol));
    }
    held.delete(protocol.log());
  }

  /** Returns whether the run's rows have landed. */
  private boolean commit(LogEntry entry, CommitRecord record) throws IOException {
    Intent intent = record.intent();
    if (!intent.append()) {
      List<Arrival> present =
          protocol.ask(() -> protocol.publisher().arrivals(protocol.log(), record.intervals()));
      Optional<Arrival> later =
          present.stream().filter(arrival -> isLater(arrival, entry)).findFirst();
      if (later.isPresent()) {
        overtaken.add(
            "the segment "
                + later.get().id()
                + " was committed after the start of the run "
                + entry.name());
        return false;
      }
      Optional<String> refusal =
          allowShrink || intent.allowShrink()
              ? Optional.empty()
              : Change.refusal(record.table(), protocol.changes(record));
      if (refusal.isPresent()) {
        throw new IngotException(
            "the run "
                + entry.name()
                + " and those after it are not published, as "
                + refusal.get()
                + "\n  If the loss is meant, give --allow-shrink.");
      }
      if (intent.basis() == null) {
        // The target compares these under its lock, for which the commit may have to wait.
        intent =
            intent.restingOn(
                new Intent.Basis(
                    record.intervals().stream().map(Interval::toString).toList(),
                    present.stream().map(Arrival::file).filter(Objects::nonNull).toList()));
      }
    }
    try {
      outcomes.add(
          committer(entry, record)
              .publish(entry, record, protocol.publisher().isLive() ? intent : record.intent()));
    } catch (AppendedFiles.ConflictException e) {
      warnings.accept("the run " + entry.name() + " is left out, as " + e.getMessage());
      return false;
    }
    record.paths().forEach(path -> committed.putIfAbsent(path, place(entry)));
    emptied.addAll(Spans.of(intent.dropIntervals().stream().map(Intervals::of).toList()));
    return true;
  }

  private boolean isLater(Arrival arrival, LogEntry entry) {
    String file = arrival.file();
    long began = entry.run().started().toEpochMilli();
    return file == null
        ? arrival.millis() > began && !emptied.encloses(Spans.range(arrival.interval()))
        : committed.getOrDefault(SegmentPaths.relative(file), arrival.millis()) > began;
  }

  private BatchCommitter committer(LogEntry entry, CommitRecord record) {
    return new BatchCommitter(protocol, entry.run(), record.intent(), List.of());
  }

  private static CommitRecord without(
      RangeSet<Long> time, Set<String> partitions, CommitRecord record) {
    List<String> stillDropped =
        record.intent().dropIntervals().stream()
            .filter(interval -> !time.encloses(Spans.range(Intervals.of(interval))))
            .toList();
    return new CommitRecord(
        record.table(),
        record.intent().dropping(stillDropped),
        record.files().stream()
            .filter(
                file ->
                    file.partition().isEmpty()
                        ? !time.encloses(Spans.range(file.span()))
                        : !partitions.contains(file.partition()))
            .toList());
  }
}
