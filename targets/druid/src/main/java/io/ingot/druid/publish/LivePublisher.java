package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.IngotException;
import io.ingot.io.retry.TransientException;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.CommitLog;
import io.ingot.sink.commit.CommitRecord;
import io.ingot.sink.commit.LogEntry;
import io.ingot.sink.commit.Receipt;
import io.ingot.sink.commit.SegmentPaths;
import io.ingot.sink.commit.StoredSegment;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.java.util.common.Intervals;
import org.joda.time.Interval;

/**
 * Publishes to a live Druid. A commit has landed if Druid lists its files, under any id, used or
 * not.
 */
public interface LivePublisher extends DruidPublisher {
  /** The descriptors of the used segments that overlap some intervals, hidden ones included. */
  List<JsonNode> used(String dataSource, List<Interval> intervals) throws IOException;

  /** The descriptors of the unused segments inside an interval. */
  List<JsonNode> unused(String dataSource, Interval interval) throws IOException;

  @Override
  default List<StoredSegment> segments(CommitLog log, List<Interval> intervals) throws IOException {
    return Timeline.segments(used(log.folder().name(), intervals), intervals);
  }

  @Override
  default Set<String> known(String table, Set<String> paths) throws IOException {
    return lookUp(table, paths, paths.stream().map(SegmentPaths::intervalOf).distinct().toList())
        .keySet();
  }

  /** The descriptors of those of a commit's files that Druid lists. */
  default List<ObjectNode> listed(CommitRecord record) throws IOException {
    return List.copyOf(
        lookUp(record.table(), Set.copyOf(record.paths()), record.intervals()).values());
  }

  @Override
  default Optional<Receipt> find(CommitLog log, LogEntry entry, CommitRecord record)
      throws IOException {
    List<ObjectNode> listed = listed(record);
    if (record.files().isEmpty()) {
      return Tombstones.find(this, record);
    }
    Receipt receipt = Receipt.of(address(), record, Tombstones.addTo(listed, this, record), 0);
    if (listed.size() == record.files().size()) {
      return Optional.of(receipt);
    }
    // Druid deletes the files of segments that it has compacted and killed, and forgets them.
    boolean lostFiles = hasLostFiles(log.folder(), record);
    List<Receipt> receipts = entry.receiptsOf(record);
    Optional<Receipt> elsewhere =
        receipts.stream().filter(other -> !other.target().equals(STORAGE)).findFirst();
    if (lostFiles && (elsewhere.isPresent() || !listed.isEmpty())) {
      return Optional.of(elsewhere.orElse(receipt));
    } else if (!listed.isEmpty()) {
      throw partlyListed(
          listed, record, "the run " + entry.name(), "replace these intervals to repair them");
    } else if (lostFiles && record.intent().append() && receipts.isEmpty()) {
      throw new IngotException(
          "cannot tell whether the run "
              + entry.name()
              + " has appended these rows: its files are gone, and Druid does not list them."
              + " If the rows are not in Druid, run the job with --again");
    }
    return Optional.empty();
  }

  /**
   * The receipt of a batch's commit. Druid reports success also when it has skipped a segment whose
   * id was taken.
   */
  default Receipt confirm(Request request) throws IOException {
    return find(request.log(), request.entry(), request.record())
        .orElseThrow(
            () -> new TransientException("it accepted the commit, but does not list its segments"));
  }

  static IngotException partlyListed(
      List<ObjectNode> listed, CommitRecord record, String commit, String repair) {
    return new IngotException(
        "Druid lists only "
            + listed.size()
            + " of the "
            + record.files().size()
            + " segments of "
            + commit
            + ", which happens when another program inserts segments by SQL; "
            + repair);
  }

  private static boolean hasLostFiles(Location folder, CommitRecord record) throws IOException {
    for (String path : record.paths()) {
      if (folder.child(path).entry() == null) {
        return true;
      }
    }
    return false;
  }

  private Map<String, ObjectNode> lookUp(
      String dataSource, Set<String> paths, List<Interval> intervals) throws IOException {
    Map<String, ObjectNode> found = new TreeMap<>();
    List<JsonNode> used = used(dataSource, intervals);
    add(used, paths, found);
    if (found.size() < paths.size()) {
      Interval around =
          widen(
              Stream.concat(intervals.stream(), used.stream().map(Descriptors::interval)).toList());
      add(unused(dataSource, around), paths, found);
    }
    return found;
  }

  /** Compaction can copy a descriptor to a later version. The first is the one that Ingot made. */
  private static void add(
      List<JsonNode> segments, Set<String> wanted, Map<String, ObjectNode> found) {
    segments.stream()
        .filter(segment -> wanted.contains(Descriptors.path(segment)))
        .sorted(Comparator.comparing(Descriptors::version))
        .forEach(segment -> found.putIfAbsent(Descriptors.path(segment), (ObjectNode) segment));
  }

  /** An appended file may have got the interval of a month or a year. */
  static Interval widen(List<Interval> intervals) {
    long year = Duration.ofDays(367).toMillis();
    long start = intervals.stream().mapToLong(Interval::getStartMillis).min().orElseThrow() - year;
    long end = intervals.stream().mapToLong(Interval::getEndMillis).max().orElseThrow() + year;
    Interval wide =
        Intervals.utc(
            Math.max(start, DateTimes.MIN.getMillis()), Math.min(end, DateTimes.MAX.getMillis()));
    // The metadata store compares times as text, which works for years of four digits.
    return Intervals.canCompareEndpointsAsStrings(wide) ? wide : Intervals.ETERNITY;
  }
}
