package io.ingot.sink.commit;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.Collection;
import org.joda.time.Interval;

/** Intervals as sets of time. */
public final class Spans {
  private Spans() {}

  public static Range<Long> range(Interval interval) {
    return Range.closedOpen(interval.getStartMillis(), interval.getEndMillis());
  }

  public static RangeSet<Long> of(Collection<Interval> intervals) {
    return TreeRangeSet.create(intervals.stream().map(Spans::range).toList());
  }

  public static boolean overlap(Collection<Interval> left, Collection<Interval> right) {
    RangeSet<Long> set = of(left);
    return right.stream().map(Spans::range).anyMatch(set::intersects);
  }
}
