package io.ingot.sink.commit;

import com.google.common.collect.RangeSet;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.druid.java.util.common.Intervals;

/**
 * What an append has read. It holds hashes, as an address may hold a secret.
 *
 * @param stamps for the hash of each file's name, the hash of its size and modification time
 * @param intervals the time whose rows the job keeps
 * @param views the tables that get the same rows
 */
public record InputFiles(Map<String, String> stamps, List<String> intervals, List<String> views)
    implements Serializable {
  public RangeSet<Long> time() {
    return Spans.of(intervals.stream().map(Intervals::of).toList());
  }

  /** Whether two appends of one file would both store some of its rows. */
  public boolean sharesTimeWith(InputFiles other) {
    return other.time().asRanges().stream().anyMatch(time()::intersects);
  }

  boolean includes(InputFiles other) {
    return stamps.entrySet().containsAll(other.stamps.entrySet())
        && time().enclosesAll(other.time());
  }
}
