package io.ingot.cli.report;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Messages;
import io.ingot.io.storage.Location;
import io.ingot.job.operator.RowCounters;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a stream that has ended did.
 *
 * @param counters of the epochs that this command has finished
 * @param segments how many this command published
 * @param savepoint what the next start goes on from, or null if everything is published
 * @param offsets the next to read, if everything is published
 */
public record StreamReport(
    RowCounters counters,
    long segments,
    Location folder,
    @Nullable Location savepoint,
    Map<String, Long> offsets) {

  /** The row counters of several epochs together. */
  public static RowCounters sum(List<RowCounters> epochs) {
    return epochs.stream()
        .reduce(
            RowCounters.EMPTY,
            (left, right) ->
                new RowCounters(
                    left.processed() + right.processed(),
                    left.processedWithError() + right.processedWithError(),
                    left.filtered() + right.filtered(),
                    left.outsideIntervals() + right.outsideIntervals(),
                    left.unparseable() + right.unparseable(),
                    Stream.concat(left.warnings().stream(), right.warnings().stream())
                        .distinct()
                        .toList(),
                    List.of()));
  }

  public void print(Console console) {
    counters.warnings().forEach(console::warn);
    if (counters.bad() > 0) {
      console.warn(
          Messages.count(counters.bad(), "bad row")
              + ", with place and reason in "
              + folder.child("rejects-*.jsonl"));
    }
    if (console.outIsTerminal()) {
      console
          .out()
          .println(
              "Published "
                  + Messages.count(segments, "segment")
                  + ". "
                  + (savepoint == null
                      ? Messages.count(counters.read(), "row")
                          + " read, "
                          + Messages.number(counters.stored())
                          + " stored. Everything is published up to the offsets "
                          + offsets
                      : "Stopped. The next start goes on from " + savepoint));
      return;
    }
    ObjectNode json = counters.toJson().put("segments", segments).put("output", folder.toString());
    if (savepoint == null) {
      offsets.forEach(json.putObject("offsets")::put);
    } else {
      json.put("savepoint", savepoint.toString());
    }
    console.out().println(json);
  }
}
