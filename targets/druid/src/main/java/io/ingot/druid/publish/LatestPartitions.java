package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.RangeSet;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.Spans;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * The last partition of each interval's latest version in deep storage, which an append follows.
 */
final class LatestPartitions {
  private static final Comparator<JsonNode> ORDER =
      Comparator.comparing(Descriptors::version).thenComparingInt(Descriptors::partition);

  private final Map<Interval, JsonNode> byInterval = new HashMap<>();

  private LatestPartitions() {}

  static LatestPartitions read(Location folder, List<Interval> intervals) throws IOException {
    LatestPartitions latest = new LatestPartitions();
    Timeline.inStorage(folder, intervals).forEach(latest::add);
    // A file that has joined a wider interval lies in the folder of its own narrower one.
    RangeSet<Long> read = Spans.of(intervals);
    List<Interval> wider =
        latest.byInterval.keySet().stream()
            .filter(interval -> !read.encloses(Spans.range(interval)))
            .toList();
    if (!wider.isEmpty()) {
      Timeline.inStorage(folder, wider).forEach(latest::add);
    }
    return latest;
  }

  void add(JsonNode segment) {
    byInterval.merge(Descriptors.interval(segment), segment, BinaryOperator.maxBy(ORDER));
  }

  /** The latest segment whose interval holds all of some time. */
  @Nullable JsonNode covering(Interval time) {
    return byInterval.entrySet().stream()
        .filter(entry -> entry.getKey().contains(time))
        .map(Map.Entry::getValue)
        .max(ORDER)
        .orElse(null);
  }
}
