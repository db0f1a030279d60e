package io.ingot.job.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.core.time.BucketFinder;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.Window;
import io.ingot.job.plan.StreamTime;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class StreamClockTest {
  private static final long MINUTE = 60_000;
  private static final long HOUR = 60 * MINUTE;
  private static final String A = "t" + 0;
  private static final String B = "t" + 1;
  private static final Bucketing DAYS = new Bucketing("\"day\"", "\"minute\"", List.of());

  private long now = 20 * HOUR;
  private final StreamClock clock =
      new StreamClock(
          new StreamTime(
              HOUR, false, 10 * MINUTE, Long.MIN_VALUE, StreamTime.NO_LIMIT, StreamTime.NO_LIMIT),
          DAYS,
          Long.MIN_VALUE,
          () -> now);

  private Window row(String partition, long time) {
    clock.begin(partition);
    return clock.place(new BucketFinder(DAYS).windowOf(time), time);
  }

  private long advance(long readUpToOfB) {
    return clock.advance(Map.of(A, Long.MIN_VALUE, B, readUpToOfB), Set.of());
  }

  @Test
  void aPartitionThatIsOnlyBehindHoldsTheWatermarkButASilentOneDoesNot() {
    row(A, 12 * HOUR);
    row(B, 8 * HOUR);
    now += 5 * MINUTE;

    assertThat(advance(Long.MIN_VALUE)).isEqualTo(8 * HOUR - 10 * MINUTE - 1);
    assertThat(advance(now)).isEqualTo(12 * HOUR - 10 * MINUTE - 1);
    assertThat(row(B, 9 * HOUR).firingTime())
        .as("late, so it joins the next window to close")
        .isEqualTo(12 * HOUR - 1);
  }

  @Test
  void aRowYearsAheadMovesNothingAndIsNotHeldForYears() {
    row(A, 12 * HOUR);
    row(B, 12 * HOUR);
    long before = advance(Long.MIN_VALUE);

    assertThat(List.of(row(A, 30_000 * HOUR), row(B, 30_000 * HOUR)))
        .allSatisfy(window -> assertThat(window.firingTime()).isLessThan(now));
    assertThat(advance(Long.MIN_VALUE)).isEqualTo(before);
  }

  @Test
  void noRowEverJoinsAClosedWindowOrLeavesItsSegment() {
    Random random = new Random(1);
    long watermark = Long.MIN_VALUE;
    for (int step = 0; step < 5000; step++) {
      now += random.nextInt(120_000);
      long time =
          now
              + (long)
                  (random.nextGaussian() * (double) (random.nextInt(9) == 0 ? 100 * HOUR : HOUR));
      Window window = row(random.nextBoolean() ? A : B, time);

      assertThat(window.firingTime()).isGreaterThan(watermark).isLessThanOrEqualTo(now + 2 * HOUR);
      assertThat(window.interval().contains(time)).isTrue();
      long next = advance(random.nextBoolean() ? now : Long.MIN_VALUE);
      assertThat(next).isBetween(watermark, now);
      watermark = next;
    }
  }
}
