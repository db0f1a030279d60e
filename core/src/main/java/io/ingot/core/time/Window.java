package io.ingot.core.time;

import java.io.Serializable;
import java.util.Comparator;
import org.apache.druid.java.util.common.Intervals;
import org.joda.time.Interval;

/**
 * The rows of one segment interval that are planned, rolled up and published together.
 *
 * @param firingTime the event time at which the window closes
 */
public record Window(long start, long end, long firingTime)
    implements Serializable, Comparable<Window> {
  private static final Comparator<Window> ORDER =
      Comparator.comparingLong(Window::firingTime)
          .thenComparingLong(Window::start)
          .thenComparingLong(Window::end);

  /** The window that takes a whole bucket and closes at its last instant. */
  public static Window of(long start, long end) {
    return new Window(start, end, end - 1);
  }

  public Interval interval() {
    return Intervals.utc(start, end);
  }

  @Override
  public int compareTo(Window other) {
    return ORDER.compare(this, other);
  }
}
