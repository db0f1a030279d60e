package io.ingot.druid.publish;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import io.ingot.core.DruidJson;
import io.ingot.core.IngotException;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Intent;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.SegmentPaths;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.java.util.common.JodaUtils;
import org.apache.druid.timeline.DataSegment;
import org.apache.druid.timeline.SegmentTimeline;
import org.joda.time.Interval;

/**
 * What Druid answers queries from, given a datasource's used segments. It is Druid's own timeline.
 */
public final class Timeline {
  private final Map<DataSegment, JsonNode> descriptors = new HashMap<>();

  /** A segment, and a part of its interval that no later version hides. */
  public record Slice(JsonNode descriptor, Interval interval) {}

  public Timeline(Collection<JsonNode> used) throws IOException {
    for (JsonNode descriptor : used) {
      descriptors.put(DruidJson.mapper().treeToValue(descriptor, DataSegment.class), descriptor);
    }
  }

  /** The descriptors that runs have left in a datasource's folder, for some intervals. */
  public static List<JsonNode> inStorage(Location folder, List<Interval> intervals)
      throws IOException {
    List<JsonNode> found = new ArrayList<>();
    for (Location.Entry interval : folder.list(SegmentPaths::isIntervalFolder)) {
      if (Spans.overlap(intervals, List.of(SegmentPaths.intervalOf(interval.location().name())))) {
        for (Location.Entry own : interval.location().list()) {
          Location descriptor = own.location().child(SegmentPaths.DESCRIPTOR);
          if (own.isFolder() && descriptor.entry() != null) {
            found.add(Descriptors.readBesideZip(descriptor));
          }
        }
      }
    }
    return found;
  }

  /** The rows that some intervals show. */
  public List<Slice> visible(List<Interval> intervals) {
    SegmentTimeline timeline = SegmentTimeline.forSegments(descriptors.keySet());
    return JodaUtils.condenseIntervals(intervals).stream()
        .flatMap(interval -> timeline.lookup(interval).stream())
        .flatMap(
            holder ->
                Streams.stream(holder.getObject().payloads())
                    .filter(segment -> !segment.isTombstone())
                    .map(
                        segment ->
                            new Slice(
                                requireNonNull(descriptors.get(segment)),
                                Intervals.utc(
                                    holder.getInterval().getStartMillis(),
                                    holder.getInterval().getEndMillis()))))
        .toList();
  }

  /** Fails if a commit that replaces what its job has read would also hide something newer. */
  static void checkNothingArrived(CommitRecord record, List<JsonNode> used) {
    Intent.Basis basis = record.intent().basis();
    if (basis == null || record.intent().append()) {
      return;
    }
    Set<String> known = Set.copyOf(basis.files());
    List<Interval> read = basis.intervals().stream().map(Intervals::of).toList();
    for (JsonNode segment : Replacement.visible(used, record.intervals())) {
      if (!Descriptors.isTombstone(segment)
          && !known.contains(Descriptors.file(segment))
          && Spans.overlap(read, List.of(Descriptors.interval(segment)))) {
        throw new IngotException(
            "the segment "
                + Descriptors.id(segment)
                + " has arrived since the job read its input, and the commit would hide its rows; run the job again");
      }
    }
  }
}
