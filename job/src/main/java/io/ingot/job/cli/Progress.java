package io.ingot.job.cli;

import io.ingot.job.operator.ParseOperator;
import io.ingot.job.operator.RollupFunction;
import io.ingot.sink.SegmentSink;
import io.ingot.sink.storage.Location;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A progress bar on one line of a terminal. */
final class Progress implements AutoCloseable {
  private static final int WIDTH = 30;
  private static final String CLEAR_LINE = "\r\033[K";

  private final Console console;
  private final long inputBytes;
  private final Instant started = Instant.now();
  private boolean shown;

  Progress(Console console, List<Location.Entry> files) {
    this.console = console;
    inputBytes = files.stream().mapToLong(Location.Entry::bytes).sum();
  }

  void show(Map<String, Object> counters) {
    long built = count(counters, SegmentSink.BYTES_BUILT);
    long merged = count(counters, RollupFunction.BYTES_MERGED);
    if (built > 0) {
      draw("3/3 building", built, count(counters, RollupFunction.BYTES_EMITTED));
    } else if (merged > 0) {
      draw("2/3 rolling up", merged, count(counters, ParseOperator.BYTES_EMITTED));
    } else {
      draw("1/3 reading", count(counters, ParseOperator.BYTES_READ), inputBytes);
    }
  }

  private void draw(String stage, long done, long total) {
    double share = Math.min(0.99, (double) done / Math.max(1, total));
    int filled = (int) (share * WIDTH);
    console
        .err()
        .printf(
            Locale.ROOT,
            "%s%-14s [%s%s] %2.0f%%  %d s",
            CLEAR_LINE,
            stage,
            "#".repeat(filled),
            " ".repeat(WIDTH - filled),
            Math.floor(share * 100),
            Duration.between(started, Instant.now()).toSeconds());
    shown = true;
  }

  private static long count(Map<String, Object> counters, String name) {
    return counters.get(name) instanceof Long count ? count : 0;
  }

  @Override
  public void close() {
    if (shown) {
      console.err().print(CLEAR_LINE);
    }
  }
}
