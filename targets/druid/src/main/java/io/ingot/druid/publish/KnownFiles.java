package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.java.util.common.Intervals;
import org.joda.time.Interval;

/** Asks Druid which of Ingot's files it has, under any id, used or not. */
public final class KnownFiles {
  private KnownFiles() {}

  /** The descriptors by path, of those paths that Druid knows. */
  public static Map<String, ObjectNode> find(
      Catalog catalog, String dataSource, Collection<String> paths, List<Interval> intervals)
      throws IOException {
    Set<String> wanted = Set.copyOf(paths);
    Map<String, ObjectNode> found = new TreeMap<>();
    List<JsonNode> used = catalog.used(dataSource, intervals);
    add(used, wanted, found);
    if (found.size() < wanted.size()) {
      add(
          catalog.unused(
              dataSource,
              widen(
                  Stream.concat(intervals.stream(), used.stream().map(Descriptors::interval))
                      .toList())),
          wanted,
          found);
    }
    return found;
  }

  /** Compaction can copy a descriptor to a later version. The first is the one that Ingot made. */
  private static void add(
      List<JsonNode> segments, Set<String> wanted, Map<String, ObjectNode> found) {
    segments.stream()
        .filter(segment -> wanted.contains(Descriptors.path(segment)))
        .sorted(Comparator.comparing(Descriptors::version))
        .forEach(segment -> found.putIfAbsent(Descriptors.path(segment), (ObjectNode) segment));
  }

  /** An appended file may have got the interval of a month or a year. */
  private static Interval widen(List<Interval> intervals) {
    long year = Duration.ofDays(367).toMillis();
    long start = intervals.stream().mapToLong(Interval::getStartMillis).min().orElseThrow() - year;
    long end = intervals.stream().mapToLong(Interval::getEndMillis).max().orElseThrow() + year;
    Interval wide =
        Intervals.utc(
            Math.max(start, DateTimes.MIN.getMillis()), Math.min(end, DateTimes.MAX.getMillis()));
    // The metadata store compares times as text, which works for years of four digits.
    return Intervals.canCompareEndpointsAsStrings(wide) ? wide : Intervals.ETERNITY;
  }
}
