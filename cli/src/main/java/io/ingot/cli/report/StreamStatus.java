package io.ingot.cli.report;

import io.ingot.core.Messages;
import io.ingot.job.operator.AuditOperator;
import io.ingot.job.operator.RowCounters;
import io.ingot.job.plan.StreamTime;
import io.ingot.kafka.KafkaParseOperator;
import io.ingot.sink.SegmentSink;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** A stream's one line on a terminal, and the warnings that come up while it runs. */
public final class StreamStatus implements AutoCloseable {
  private final Console console;
  private final Set<Object> warned = new HashSet<>();
  private Map<String, Object> latest = Map.of();

  public StreamStatus(Console console) {
    this.console = console;
  }

  /** Says that Flink restarts the job, and why. */
  public void restarting(String reason) {
    close();
    console.warn("restarting from the last checkpoint, after: " + reason);
  }

  /** Takes the last counters of a job. */
  public void ended(Map<String, Object> counters) {
    latest = counters;
  }

  /** The rows of the epoch, as far as the job has told. */
  public RowCounters rows() {
    return AuditOperator.countersSoFar(latest);
  }

  public void show(Map<String, Object> counters) {
    latest = counters;
    if (counters.get(AuditOperator.WARNINGS) instanceof List<?> warnings) {
      for (Object warning : warnings) {
        if (warned.add(warning)) {
          close();
          console.warn(warning.toString());
        }
      }
    }
    if (console.errIsTerminal()) {
      long watermark = Progress.count(counters, KafkaParseOperator.WATERMARK);
      boolean known =
          counters.containsKey(KafkaParseOperator.WATERMARK)
              && Math.abs((double) watermark) < StreamTime.NO_LIMIT;
      String line =
          String.format(
              Locale.ROOT,
              "%,d read, %,d waiting, %s%s",
              Progress.count(counters, KafkaParseOperator.RECORDS_READ),
              Progress.count(counters, KafkaParseOperator.LAG),
              Messages.count(Progress.count(counters, SegmentSink.SEGMENTS), "segment"),
              known
                  ? ", complete to " + Instant.ofEpochSecond(Math.floorDiv(watermark, 1000))
                  : "");
      console.err().print(Progress.CLEAR_LINE + line);
    }
  }

  @Override
  public void close() {
    if (console.errIsTerminal()) {
      console.err().print(Progress.CLEAR_LINE);
    }
  }
}
