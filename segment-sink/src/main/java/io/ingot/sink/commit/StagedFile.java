package io.ingot.sink.commit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.commit.SegmentFile;
import org.apache.druid.java.util.common.Intervals;
import org.joda.time.Interval;

/**
 * A finished file, as a commit record lists it.
 *
 * @param path below the table's folder, so that the folder can be moved
 * @param partition what the target replaces as one, or empty if that is the interval
 * @param events how many input rows the file stands for, or {@link #UNKNOWN}. A shard that has
 *     several files counts all of its input rows on the first
 * @param details what else the target needs to publish the file, in the target's own form
 */
public record StagedFile(
    String path,
    String interval,
    String partition,
    int shard,
    long rows,
    long events,
    long bytes,
    ObjectNode details) {
  /** In place of a number that a record of format 1 does not hold. */
  public static final long UNKNOWN = -1;

  /** A shard's only file, which {@link SegmentPaths#fresh} has named. */
  public static StagedFile of(SegmentFile file, int shard, ObjectNode details) {
    return new StagedFile(
        SegmentPaths.relative(file.uri()),
        file.shard().window().interval().toString(),
        "",
        shard,
        file.rows(),
        file.events(),
        file.bytes(),
        details);
  }

  public Interval span() {
    return Intervals.of(interval);
  }
}
