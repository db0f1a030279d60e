package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Intent;
import io.ingot.druid.record.Receipt;
import io.ingot.druid.record.Run;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/** One way to make a batch's files visible. Each call is safe to repeat. */
public interface Publisher extends Serializable {

  /** Names the target, with no secret in it. */
  String address();

  /**
   * Before any input is read: checks the target, and settles what earlier runs of the job left.
   *
   * @return the commit by which an earlier run has already appended these rows, or null
   */
  @Nullable Outcome prepare(Run run, String dataSource, Intent intent) throws IOException;

  /**
   * The descriptors of a datasource's used segments that overlap some intervals, hidden ones
   * included.
   */
  List<JsonNode> used(Location folder, List<Interval> intervals) throws IOException;

  /** Commits the files, unless they or an earlier try's files for the same rows have landed. */
  Outcome publish(Run run, CommitRecord record) throws IOException;

  /**
   * A commit that has landed.
   *
   * @param run the run whose files landed
   * @param earlier whether it had landed before the call that found it
   */
  record Outcome(Run run, Receipt receipt, boolean earlier) {}
}
