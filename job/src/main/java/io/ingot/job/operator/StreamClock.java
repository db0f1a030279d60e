package io.ingot.job.operator;

import io.ingot.core.time.BucketFinder;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.Window;
import io.ingot.job.plan.StreamTime;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * One parser's event time. Its watermark is the time of its slowest partition, less the lateness.
 *
 * <ul>
 *   <li>A partition's time is that of its newest row. Rows ahead of the wall clock do not count.
 *   <li>A partition whose rows have stopped moving its time follows the wall clock, but only as far
 *       as the broker is known to have had nothing more. A backlog or an outage holds it back.
 *   <li>Rows that are late, or far ahead, join the next window to close, so they are simply a later
 *       append.
 * </ul>
 */
final class StreamClock {
  private static final long MAX_SILENCE = 30_000;
  private static final long MIN_SILENCE = 1_000;

  private final StreamTime rules;
  private final BucketFinder buckets;
  private final LongSupplier wallClock;
  private final Map<Object, Partition> partitions = new HashMap<>();
  private Partition current = new Partition(0);
  private long now;
  private long watermark;
  private Window last = Window.of(0, 0);

  private static final class Partition {
    long time = Long.MIN_VALUE;
    long movedAt;

    Partition(long now) {
      movedAt = now;
    }
  }

  StreamClock(StreamTime rules, Bucketing bucketing, long watermark, LongSupplier wallClock) {
    this.rules = rules;
    this.buckets = new BucketFinder(bucketing);
    this.watermark = watermark;
    this.wallClock = wallClock;
  }

  long watermark() {
    return watermark;
  }

  /** Says whose rows come next. */
  void begin(Object partition) {
    now = wallClock.getAsLong();
    current = partitions.computeIfAbsent(partition, key -> new Partition(now));
  }

  /** Whether the spec's rejection periods let a row in. */
  boolean accepts(long time) {
    return time >= rules.notBefore()
        && time >= now - rules.maxBehind()
        && time <= now + rules.maxAhead();
  }

  /**
   * Notes a row's time, and returns its window: the same object for as long as that stays the same.
   */
  Window place(Window bucket, long time) {
    if (time > current.time && time <= now) {
      current.time = time;
      current.movedAt = now;
    }
    long firingTime =
        Math.min(
            bucket.end() - 1,
            endOfPeriod(rules.splitsQueryBuckets() ? time : buckets.lastOfQueryBucket(time)));
    if (firingTime <= watermark || time > now + rules.period()) {
      firingTime = endOfPeriod(watermark == Long.MIN_VALUE ? now : watermark + 1);
    }
    if (firingTime != last.firingTime() || bucket.start() != last.start()) {
      last = new Window(bucket.start(), bucket.end(), firingTime);
    }
    return last;
  }

  private long endOfPeriod(long time) {
    return time - Math.floorMod(time, rules.period()) + rules.period() - 1;
  }

  /**
   * Moves the watermark as far as the partitions allow, and returns it.
   *
   * @param readUpTo for each partition, the latest wall-clock time at which nothing was left unread
   * @param finished the partitions that will give no more rows
   */
  long advance(Map<?, Long> readUpTo, Set<?> finished) {
    now = wallClock.getAsLong();
    long silence = Math.max(MIN_SILENCE, Math.min(MAX_SILENCE, rules.lateness()));
    long slowest = now;
    for (Map.Entry<?, Long> entry : readUpTo.entrySet()) {
      Partition partition = partitions.computeIfAbsent(entry.getKey(), key -> new Partition(now));
      long time =
          now - partition.movedAt >= silence
              ? Math.max(partition.time, entry.getValue())
              : partition.time;
      slowest = finished.contains(entry.getKey()) ? slowest : Math.min(slowest, time);
    }
    if (slowest != Long.MIN_VALUE) {
      watermark = Math.max(watermark, slowest - rules.lateness() - 1);
    }
    return watermark;
  }
}
