package io.ingot.druid.record;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.druid.java.util.common.Intervals;
import org.joda.time.Interval;

/**
 * A finished file, with all of its descriptor that does not depend on the commit.
 *
 * @param path below the datasource's folder, so that the folder can be moved
 * @param bytes zipped
 * @param size unzipped
 * @param firstTime the time of its first row
 * @param lastTime the time of its last row
 * @param shardSpec its place among the files of its interval, when they replace that interval
 */
public record StagedSegment(
    String path,
    long bytes,
    long size,
    long rows,
    String interval,
    long firstTime,
    long lastTime,
    String dimensions,
    String metrics,
    ObjectNode shardSpec) {

  public Interval span() {
    return Intervals.of(interval);
  }
}
