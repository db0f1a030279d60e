package io.ingot.sink.commit;

import com.google.common.collect.Lists;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.io.retry.Backoff;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.druid.java.util.common.Intervals;

/** Publishes what earlier runs have left in a table's folder, oldest first. */
public final class Backlog {
  private Backlog() {}

  /** Returns each run's commit, whether it landed now or before. */
  public static List<Outcome> publish(CommitProtocol protocol, Consumer<String> warnings)
      throws IOException {
    // Newest first, to learn what a later run has replaced: older rows must not come back.
    RangeSet<Long> replacedTime = TreeRangeSet.create();
    Set<String> replacedPartitions = new HashSet<>();
    RangeSet<Long> landedTime = TreeRangeSet.create();
    List<String> overtaken = new ArrayList<>();
    Deque<Backoff.Call<Outcome>> steps = new ArrayDeque<>();
    for (LogEntry entry : Lists.reverse(protocol.log().readRuns())) {
      if (entry.abandoned() || entry.records().isEmpty()) {
        continue;
      }
      CommitRecord record =
          Collections.max(
              entry.records(),
              Comparator.comparingInt((CommitRecord some) -> some.files().size())
                  .thenComparingInt(some -> entry.receiptsOf(some).size()));
      if (!record.describesItsFiles()) {
        warnings.accept(
            "the run "
                + entry.name()
                + " is left out, as an earlier release recorded too little of it; run its job again");
        continue;
      }
      protocol.check(record.table(), record.intent());
      BatchCommitter committer =
          new BatchCommitter(protocol, entry.run(), record.intent(), List.of());
      Optional<Outcome> landed = committer.findAndSettle(List.of(entry));
      CommitRecord rest = without(replacedTime, replacedPartitions, record);
      if (landed.isPresent()) {
        steps.addFirst(landed::get);
      } else if (rest.intervals().stream().map(Spans::range).anyMatch(landedTime::intersects)) {
        overtaken.add(entry.name());
        continue;
      } else if (!rest.files().isEmpty()
          || (record.files().isEmpty() && !rest.intervals().isEmpty())) {
        steps.addFirst(() -> committer.publish(entry, rest));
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
    List<Outcome> outcomes = new ArrayList<>();
    for (Backoff.Call<Outcome> step : steps) {
      outcomes.add(step.make());
    }
    if (!overtaken.isEmpty()) {
      throw new IngotException(
          "a later run has replaced part of a segment of the run "
              + String.join(", ", overtaken)
              + ", so publishing it would bring old rows back; run its job again. Every other run is published");
    }
    return outcomes;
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
