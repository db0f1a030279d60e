package io.ingot.cli.report;

import io.ingot.job.operator.FileParseOperator;
import io.ingot.job.operator.ParseOperator;
import io.ingot.job.operator.RollupFunction;
import io.ingot.kafka.KafkaParseOperator;
import io.ingot.sink.SegmentSink;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;

/** A progress bar on one line of a terminal. */
public final class Progress implements AutoCloseable {
  private static final int WIDTH = 30;
  static final String CLEAR_LINE = "\r\033[K";

  private final Console console;
  private final long inputSize;
  private final Instant started = Instant.now();
  private boolean shown;

  /** The input's size is in bytes for files, and in records for a topic. */
  public Progress(Console console, long inputSize) {
    this.console = console;
    this.inputSize = inputSize;
  }

  public void show(Map<String, Object> counters) {
    long built = count(counters, SegmentSink.BYTES_BUILT);
    long merged = count(counters, RollupFunction.BYTES_MERGED);
    if (built > 0) {
      draw("3/3 building", built, count(counters, RollupFunction.BYTES_EMITTED));
    } else if (merged > 0) {
      draw("2/3 rolling up", merged, count(counters, ParseOperator.BYTES_EMITTED));
    } else {
      draw(
          "1/3 reading",
          count(counters, FileParseOperator.BYTES_READ)
              + count(counters, KafkaParseOperator.RECORDS_READ),
          inputSize);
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

  static long count(Map<String, Object> counters, String name) {
    return counters.get(name) instanceof Long count ? count : 0;
  }

  @Override
  public void close() {
    if (shown) {
      console.err().print(CLEAR_LINE);
    }
  }
}
