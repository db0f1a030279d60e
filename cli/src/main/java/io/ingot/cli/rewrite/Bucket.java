package io.ingot.cli.rewrite;

import io.ingot.core.DruidJson;
import io.ingot.core.time.Bucketing;
import io.ingot.sink.commit.StoredSegment;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.java.util.common.JodaUtils;
import org.apache.druid.java.util.common.granularity.Granularity;
import org.apache.druid.java.util.common.granularity.GranularityType;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * The interval of a new segment, and the segments that answer for it now.
 *
 * @param granularity Druid's JSON, or null if no granularity has this interval
 */
record Bucket(Interval interval, @Nullable String granularity, List<StoredSegment> segments) {
  /**
   * The buckets that touch some time and hold segments. Without a granularity, segments that
   * overlap make one bucket.
   */
  static List<Bucket> find(Datasource table, List<Interval> time, @Nullable String granularity)
      throws IOException {
    return granularity == null ? asStored(table, time) : ofGranularity(table, time, granularity);
  }

  private static List<Bucket> ofGranularity(Datasource table, List<Interval> time, String json)
      throws IOException {
    Granularity granularity = DruidJson.read(json, Granularity.class);
    Map<Long, Bucket> buckets = new TreeMap<>();
    for (StoredSegment segment :
        table.visible(Bucketing.uniform(json, "\"NONE\"", time).intervals())) {
      for (Interval part : segment.visible()) {
        for (Interval bucket : granularity.getIterable(part)) {
          buckets
              .computeIfAbsent(
                  bucket.getStartMillis(),
                  start ->
                      new Bucket(
                          Intervals.utc(start, bucket.getEndMillis()), json, new ArrayList<>()))
              .segments
              .add(segment);
        }
      }
    }
    return List.copyOf(buckets.values());
  }

  private static List<Bucket> asStored(Datasource table, List<Interval> asked) throws IOException {
    List<Interval> time = JodaUtils.condenseIntervals(asked);
    List<StoredSegment> segments = table.visible(time);
    List<Interval> wider =
        JodaUtils.condenseIntervals(
            Stream.concat(time.stream(), segments.stream().map(table::intervalOf)).toList());
    if (!wider.equals(time)) {
      return asStored(table, wider);
    }
    Deque<Bucket> buckets = new ArrayDeque<>();
    for (StoredSegment segment :
        segments.stream()
            .sorted(Comparator.comparingLong(some -> table.intervalOf(some).getStartMillis()))
            .toList()) {
      Interval interval = table.intervalOf(segment);
      List<StoredSegment> members = new ArrayList<>();
      if (!buckets.isEmpty() && buckets.getLast().interval.overlaps(interval)) {
        Bucket last = buckets.removeLast();
        interval = JodaUtils.umbrellaInterval(List.of(last.interval, interval));
        members = last.segments;
      }
      members.add(segment);
      buckets.add(new Bucket(interval, granularityOf(interval), members));
    }
    return List.copyOf(buckets);
  }

  private static @Nullable String granularityOf(Interval interval) {
    return Stream.of(GranularityType.values())
        .filter(
            type ->
                type != GranularityType.NONE
                    && type.getDefaultGranularity().bucket(interval.getStart()).equals(interval))
        .map(type -> "\"" + type.name() + "\"")
        .findFirst()
        .orElse(null);
  }
}
