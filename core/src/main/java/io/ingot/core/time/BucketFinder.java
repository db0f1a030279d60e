package io.ingot.core.time;

import io.ingot.core.DruidJson;
import io.ingot.core.IngotException;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.java.util.common.granularity.Granularities;
import org.apache.druid.java.util.common.granularity.Granularity;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Places times in windows and query buckets. It remembers the last of each, as neighbours agree.
 */
public final class BucketFinder {
  private final Bucketing bucketing;
  private final @Nullable Granularity segments;
  private final Granularity query;
  private final boolean truncates;

  private Window window = Window.of(0, 0);
  private long queryStart;
  private long queryEnd;

  public BucketFinder(Bucketing bucketing) {
    this.bucketing = bucketing;
    String segmentJson = bucketing.segmentGranularity();
    segments = segmentJson == null ? null : DruidJson.read(segmentJson, Granularity.class);
    query = DruidJson.read(bucketing.queryGranularity(), Granularity.class);
    truncates = !query.equals(Granularities.NONE);
  }

  /** The window of a time, or null if the spec's intervals leave it out. */
  public @Nullable Window windowOf(long time) {
    return time >= window.start() && time < window.end() ? window : findWindow(time);
  }

  private @Nullable Window findWindow(long time) {
    Interval listed = bucketing.intervalOf(time);
    if (segments != null && (listed != null || bucketing.intervals().isEmpty())) {
      long start = segments.bucketStart(time);
      long end = segments.increment(start);
      if (time < start || time >= end || segments.bucketStart(end - 1) != start) {
        throw new IngotException(
            "segmentGranularity "
                + bucketing.segmentGranularity()
                + " leaves a gap or an overlap around "
                + DateTimes.utc(time)
                + "; choose another origin");
      }
      window = Window.of(start, end);
    } else if (listed != null) {
      window = Window.of(listed.getStartMillis(), listed.getEndMillis());
    } else {
      return null;
    }
    return window;
  }

  /** The start of a time's query bucket, which may lie before the start of its window. */
  public long truncate(long time) {
    if (!truncates) {
      return time;
    }
    if (time < queryStart || time >= queryEnd) {
      queryStart = query.bucketStart(time);
      long end = query.increment(queryStart);
      // Around a change of clocks, adding the period can overshoot the next bucket's start. In a
      // zone whose offset has moved by minutes, Druid puts a bucket's start in the bucket before.
      boolean isExact =
          query.bucketStart(end - 1) == queryStart && query.bucketStart(queryStart) == queryStart;
      queryEnd = isExact ? end : queryStart;
    }
    return queryStart;
  }

  /** The last instant that rolls up with a time. */
  public long lastOfQueryBucket(long time) {
    long start = truncate(time);
    return truncates
        ? Math.max(time, (queryEnd > start ? queryEnd : query.increment(start)) - 1)
        : time;
  }
}
