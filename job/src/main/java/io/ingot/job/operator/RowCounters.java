package io.ingot.job.operator;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.audit.InputCheck;
import io.ingot.core.audit.InputStats;
import io.ingot.io.storage.Location;
import io.ingot.io.storage.StoredJson;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/**
 * What became of a job's input, as its report shows it. It goes to a file, because a task that has
 * finished before a failover keeps no accumulators.
 *
 * @param rejects the rejects files
 */
public record RowCounters(
    long processed,
    long processedWithError,
    long filtered,
    long outsideIntervals,
    long unparseable,
    List<String> warnings,
    List<String> rejects) {
  public static final RowCounters EMPTY = of(new InputStats(), List.of());

  public static RowCounters of(InputStats stats, List<String> rejects) {
    return new RowCounters(
        stats.count(InputStats.Outcome.PROCESSED),
        stats.count(InputStats.Outcome.PROCESSED_WITH_ERROR),
        stats.count(InputStats.Outcome.FILTERED),
        stats.count(InputStats.Outcome.OUTSIDE_INTERVALS),
        stats.count(InputStats.Outcome.UNPARSEABLE),
        InputCheck.warnings(stats),
        rejects);
  }

  public static RowCounters readFrom(Location file) throws IOException {
    return StoredJson.read(file, "books", RowCounters.class);
  }

  /** After a failover the first try's counters stand: they are of the same input. */
  void writeTo(Location file) throws IOException {
    if (file.entry() == null) {
      StoredJson.write(file, "books", this);
    }
  }

  /** The counters of two epochs of a stream together. A stream lists no rejects files. */
  public RowCounters plus(RowCounters other) {
    return new RowCounters(
        processed + other.processed,
        processedWithError + other.processedWithError,
        filtered + other.filtered,
        outsideIntervals + other.outsideIntervals,
        unparseable + other.unparseable,
        Stream.concat(warnings.stream(), other.warnings.stream()).distinct().toList(),
        List.of());
  }

  public long stored() {
    return processed + processedWithError;
  }

  public long thrownAway() {
    return filtered + outsideIntervals;
  }

  public long bad() {
    return processedWithError + unparseable;
  }

  /** Druid's row counters. */
  public ObjectNode toJson() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("read", read())
        .put("processed", processed)
        .put("processedWithError", processedWithError)
        .put("thrownAway", thrownAway())
        .put("unparseable", unparseable);
  }

  public long read() {
    return stored() + thrownAway() + unparseable;
  }
}
