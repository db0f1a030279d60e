package io.ingot.druid.publish;

import com.google.common.collect.RangeSet;
import io.ingot.core.Messages;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Intent;
import io.ingot.druid.record.Run;
import io.ingot.sink.retry.Backoff;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.druid.java.util.common.Intervals;

/** Publishes what earlier runs left in a datasource's folder, oldest first. */
public final class Backlog {
  private Backlog() {}

  /** Returns each run's commit, whether it landed now or before. */
  public static List<Publisher.Outcome> publish(
      Location folder, LivePublisher publisher, Consumer<String> warnings) throws IOException {
    // Newest first, to learn which intervals a later run has replaced: older rows must not come
    // back.
    List<Run> runs = new ArrayList<>(Run.list(folder));
    Collections.reverse(runs);
    RangeSet<Long> replacedLater = Spans.of(List.of());
    Deque<Backoff.Call<Publisher.Outcome>> steps = new ArrayDeque<>();
    for (Run run : runs) {
      List<CommitRecord> records = run.isAbandoned() ? List.of() : run.records();
      if (records.isEmpty()) {
        continue;
      }
      CommitRecord record = records.get(0);
      publisher.ask(
          () -> {
            publisher.catalog().check(record.dataSource(), record.intent());
            return record;
          });
      Optional<Publisher.Outcome> landed = publisher.landed(run);
      CommitRecord rest = without(replacedLater, record);
      if (landed.isPresent()) {
        CommitFiles.settle(run, landed.get().receipt());
        steps.addFirst(landed::get);
      } else if (!rest.segments().isEmpty()) {
        steps.addFirst(() -> publisher.publish(run, rest));
      }
      if (landed.isEmpty() && rest.segments().size() < record.segments().size()) {
        warnings.accept(
            Messages.count(record.segments().size() - rest.segments().size(), "segment")
                + " of the run "
                + run.name()
                + " left out, as a later run replaces their intervals");
      }
      if (!record.intent().append()) {
        replacedLater.addAll(Spans.of(record.intervals()));
      }
    }
    List<Publisher.Outcome> outcomes = new ArrayList<>();
    for (Backoff.Call<Publisher.Outcome> step : steps) {
      outcomes.add(step.make());
    }
    return outcomes;
  }

  private static CommitRecord without(RangeSet<Long> time, CommitRecord record) {
    Intent intent = record.intent();

    List<String> stillDropped =
        intent.dropIntervals().stream()
            .filter(interval -> !time.intersects(Spans.range(Intervals.of(interval))))
            .toList();
    return new CommitRecord(
        record.dataSource(),
        intent.dropping(stillDropped),
        record.segments().stream()
            .filter(segment -> !time.intersects(Spans.range(segment.span())))
            .toList());
  }
}
