package io.ingot.job.spec;

import io.ingot.core.time.TimeColumn;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.source.InputSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * What a batch spec reads.
 *
 * @param inline text in the spec itself
 * @param buckets for each bucket of an S3 source, the source's own settings: Hadoop's, without
 *     {@code fs.s3a.}
 */
public record BatchInput(
    List<InputSpec> files,
    List<String> inline,
    List<Stored> stored,
    Map<String, Map<String, String>> buckets)
    implements Mode {
  /**
   * Rows of a datasource.
   *
   * @param ids the segments that the spec expects there, if it lists them
   * @param onlyListed whether other segments are left out; else they are an error
   * @param timeColumn null to read the time as the spec's timestampSpec says
   */
  public record Stored(
      String dataSource,
      List<Interval> intervals,
      List<String> ids,
      boolean onlyListed,
      boolean mayBeEmpty,
      InputFormat.Segments format,
      @Nullable TimeColumn timeColumn) {}

  /** One to add to. */
  static BatchInput empty() {
    return new BatchInput(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new HashMap<>());
  }

  boolean needsFormat() {
    return !files.isEmpty() || !inline.isEmpty();
  }

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return "BatchInput" + files + stored;
  }
}
