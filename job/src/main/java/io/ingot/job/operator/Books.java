package io.ingot.job.operator;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.audit.InputCheck;
import io.ingot.core.audit.Tally;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.StoredJson;
import java.io.IOException;
import java.util.List;

/**
 * What became of a job's input, as its report shows it. It goes to a file, because a task that has
 * finished before a failover keeps no accumulators.
 *
 * @param rejects the rejects files
 */
public record Books(
    long processed,
    long processedWithError,
    long filtered,
    long outsideIntervals,
    long unparseable,
    List<String> warnings,
    List<String> rejects) {
  public static final Books EMPTY = of(new Tally(), List.of());

  public static Books of(Tally tally, List<String> rejects) {
    return new Books(
        tally.count(Tally.Outcome.PROCESSED),
        tally.count(Tally.Outcome.PROCESSED_WITH_ERROR),
        tally.count(Tally.Outcome.FILTERED),
        tally.count(Tally.Outcome.OUTSIDE_INTERVALS),
        tally.count(Tally.Outcome.UNPARSEABLE),
        InputCheck.warnings(tally),
        rejects);
  }

  public static Books readFrom(Location file) throws IOException {
    return StoredJson.read(file, "books", Books.class);
  }

  /** After a failover the first try's books stand: they are of the same input. */
  void writeTo(Location file) throws IOException {
    if (file.entry() == null) {
      StoredJson.write(file, "books", this);
    }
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
  public ObjectNode counters() {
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
