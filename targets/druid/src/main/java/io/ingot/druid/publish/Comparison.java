package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.Change;
import io.ingot.sink.commit.CommitRecord;
import io.ingot.sink.commit.Intent;
import io.ingot.sink.commit.Proposal;
import io.ingot.sink.commit.SegmentPaths;
import io.ingot.sink.commit.Spans;
import io.ingot.sink.commit.StagedFile;
import io.ingot.sink.commit.StoredSegment;
import io.ingot.sink.targets.StoredRows;
import io.ingot.sink.targets.TargetFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.druid.java.util.common.Intervals;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Compares a replacement with the segments that it would hide. A segment's events come from the
 * counts in its descriptor, where Ingot wrote it and it is replaced whole. Any other segment is
 * read, and each row stands for the events in its count metric, or else for one. That errs only
 * downwards, so a coarser rollup is never taken for a loss.
 */
final class Comparison {
  private static final String USUAL_COUNTER = "count";

  private final Proposal proposal;
  private final NavigableMap<Long, Tally> tallies = new TreeMap<>();

  /** The figures of one interval. */
  private static final class Tally {
    final Interval interval;
    final Set<String> columns = new TreeSet<>();
    long rowsBefore;
    long eventsBefore;
    long rowsAfter;
    long eventsAfter;
    boolean reindexed = true;
    boolean heldRows;
    @Nullable String uncounted;

    Tally(Interval interval) {
      this.interval = interval;
    }
  }

  /** A span of time in which a segment is replaced. */
  private record Piece(Interval interval, Tally tally) {}

  Comparison(Proposal proposal) {
    this.proposal = proposal;
    for (Proposal.Part part : proposal.parts()) {
      Tally tally = tallyOf(part.interval());
      tally.rowsAfter += part.rows();
      tally.eventsAfter += part.events();
    }
  }

  static Proposal proposalOf(CommitRecord record) {
    List<Proposal.Part> parts = new ArrayList<>();
    Set<String> columns = new HashSet<>();
    String counter = null;
    for (StagedFile file : record.files()) {
      parts.add(new Proposal.Part(file.span(), file.rows(), Math.max(file.rows(), file.events())));
      columns.addAll(columnsOf(file.details()));
      counter = file.details().path("counter").textValue();
    }
    return new Proposal(record.intent(), parts, columns, counter);
  }

  private static List<String> columnsOf(JsonNode descriptor) {
    return Splitter.on(',')
        .omitEmptyStrings()
        .splitToList(
            descriptor.path("dimensions").asText() + "," + descriptor.path("metrics").asText());
  }

  private Tally tallyOf(Interval interval) {
    return tallies.computeIfAbsent(interval.getStartMillis(), start -> new Tally(interval));
  }

  /** The changes, in order of time, given the used segments of all the time that is replaced. */
  List<Change> with(List<JsonNode> used, List<Interval> time) throws IOException {
    RangeSet<Long> unfilled =
        Spans.of(proposal.parts().stream().map(Proposal.Part::interval).toList()).complement();
    Intent.Basis basis = proposal.intent().basis();
    Set<String> filesRead = basis == null ? Set.of() : Set.copyOf(basis.files());
    RangeSet<Long> timeRead =
        Spans.of(
            basis == null ? List.of() : basis.intervals().stream().map(Intervals::of).toList());
    List<StoredSegment> segments = Timeline.segments(used, time);
    for (int i = 0; i < segments.size(); i++) {
      StoredSegment segment = segments.get(i);
      List<Piece> pieces = piecesOf(segment, unfilled);
      boolean read =
          filesRead.contains(segment.file())
              && pieces.stream().allMatch(piece -> timeRead.encloses(Spans.range(piece.interval)));
      for (Piece piece : pieces) {
        piece.tally.heldRows = true;
        piece.tally.reindexed &= read;
        piece.tally.columns.addAll(columnsOf(used.get(i)));
      }
      String uncounted = pieces.isEmpty() ? null : count(used.get(i), pieces, read);
      if (uncounted != null) {
        pieces.forEach(piece -> piece.tally.uncounted = uncounted);
      }
    }
    return tallies.values().stream()
        .filter(tally -> tally.heldRows)
        .map(
            tally ->
                new Change(
                    tally.interval.toString(),
                    tally.rowsBefore,
                    tally.eventsBefore,
                    tally.rowsAfter,
                    tally.eventsAfter,
                    tally.columns.stream()
                        .filter(
                            column -> tally.rowsAfter > 0 && !proposal.columns().contains(column))
                        .toList(),
                    tally.reindexed,
                    tally.uncounted))
        .toList();
  }

  /** Time that is only emptied is compared in the intervals that it has now. */
  private List<Piece> piecesOf(StoredSegment segment, RangeSet<Long> unfilled) {
    List<Piece> pieces = new ArrayList<>();
    for (Interval part : segment.visible()) {
      for (Range<Long> gap : unfilled.subRangeSet(Spans.range(part)).asRanges()) {
        tallyOf(Intervals.utc(gap.lowerEndpoint(), gap.upperEndpoint()));
      }
      for (Tally tally :
          tallies.subMap(tallies.floorKey(part.getStartMillis()), part.getEndMillis()).values()) {
        pieces.add(new Piece(tally.interval.overlap(part), tally));
      }
    }
    return pieces;
  }

  /** Adds a segment's rows to the tallies, or returns why it does not. */
  private @Nullable String count(JsonNode segment, List<Piece> pieces, boolean read) {
    if (Descriptors.unreadable(segment) != null) {
      return Descriptors.unreadable(segment);
    }
    Piece first = pieces.get(0);
    try {
      JsonNode counts = countsOf(segment);
      if (counts.isObject() && first.interval.equals(Descriptors.interval(segment))) {
        first.tally.rowsBefore += counts.path("rows").asLong();
        first.tally.eventsBefore += counts.path("events").asLong();
      } else if (read) {
        return "a reindex does not fetch its input twice";
      } else {
        try (StoredRows open =
            TargetFactory.named(TargetFactory.DEFAULT)
                .open(
                    Location.of(Descriptors.file(segment)),
                    Path.of(System.getProperty("java.io.tmpdir")))) {
          pieces.forEach(piece -> scan(open, piece));
        }
      }
      return null;
    } catch (IOException | IngotException e) {
      return e instanceof IngotException ? e.getMessage() : Messages.cause(e);
    }
  }

  /** Druid does not keep the counts, so they come from the file beside the segment. */
  private static JsonNode countsOf(JsonNode segment) throws IOException {
    if (!segment.has(Descriptors.COUNTS) && SegmentPaths.keyOf(Descriptors.path(segment)) != null) {
      Location beside =
          Location.of(Descriptors.file(segment)).parent().child(Descriptors.DESCRIPTOR);
      if (beside.entry() != null) {
        return Descriptors.readBesideZip(beside).path(Descriptors.COUNTS);
      }
    }
    return segment.path(Descriptors.COUNTS);
  }

  private void scan(StoredRows segment, Piece piece) {
    String counter = counterOf(segment);
    segment.scan(
        piece.interval,
        null,
        columns -> {
          Supplier<@Nullable Object> events = counter == null ? () -> 1 : columns.apply(counter);
          return () -> {
            piece.tally.rowsBefore++;
            piece.tally.eventsBefore +=
                events.get() instanceof Number count ? count.longValue() : 1;
            return true;
          };
        });
  }

  /**
   * A segment describes a count as a sum, so its name must tell: it is that of the new count, or
   * the usual one where the new rows do not use it for something else.
   */
  private @Nullable String counterOf(StoredRows segment) {
    return Stream.of(
            proposal.counter(), proposal.columns().contains(USUAL_COUNTER) ? null : USUAL_COUNTER)
        .filter(
            name ->
                name != null
                    && segment.columns().contains(name)
                    && !segment.dimensions().contains(name))
        .findFirst()
        .orElse(null);
  }
}
