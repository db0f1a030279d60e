package io.ingot.druid.record;

import io.ingot.sink.storage.SegmentPaths;
import java.util.List;
import java.util.stream.Stream;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.java.util.common.JodaUtils;
import org.joda.time.Interval;

/**
 * The files of one commit. It is written before anything is published, so whoever comes later can
 * find out whether the commit landed. Without a live Druid, writing it is the commit.
 */
public record CommitRecord(String dataSource, Intent intent, List<StagedSegment> segments) {

  /** Names the record. The same files give the same name. */
  public String id() {
    return SegmentPaths.hash(String.join("\n", paths()), 16);
  }

  public List<String> paths() {
    return segments.stream().map(StagedSegment::path).toList();
  }

  /** All the time that the commit touches. */
  public List<Interval> intervals() {
    return JodaUtils.condenseIntervals(
        Stream.concat(
                segments.stream().map(StagedSegment::span),
                intent.dropIntervals().stream().map(Intervals::of))
            .toList());
  }
}
