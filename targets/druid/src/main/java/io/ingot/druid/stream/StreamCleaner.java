package io.ingot.druid.stream;

import io.ingot.druid.record.CommitRecord;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.SegmentPaths;
import io.ingot.sink.storage.StreamLog;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the segments that a stream built and lost in a crash. Each checkpoint commits all that was
 * built before it, and a commit is recorded before Druid hears of it. So a file that no record
 * lists, and that is older than a recorded file of the same stream, is in no state and in no Druid.
 */
public record StreamCleaner(StreamLog log) {
  /** For clocks that are set back, and for stores that date a file by the start of its upload. */
  private static final long MARGIN_MILLIS = Duration.ofHours(24).toMillis();

  /** Lists the leftovers, and deletes them if asked to. */
  public List<Location.Entry> clean(boolean delete) throws IOException {
    Set<Location> recorded = new HashSet<>();
    for (long sequence = log.head(); sequence > 0; sequence--) {
      List<CommitRecord> records = log.records(sequence, CommitRecord.class);
      if (records.isEmpty()) {
        return List.of(); // a record is lost, and any file may have been in it
      }
      records.forEach(
          record -> record.paths().forEach(path -> recorded.add(log.folder().child(path))));
    }
    if (recorded.isEmpty()) {
      return List.of();
    }
    List<Location.Entry> leftovers = new ArrayList<>();
    for (List<Location.Entry> files : filesByKey().values()) {
      long newest =
          files.stream()
              .filter(file -> recorded.contains(file.location()))
              .mapToLong(Location.Entry::modified)
              .max()
              .orElse(0);
      files.stream()
          .filter(
              file ->
                  !recorded.contains(file.location()) && file.modified() < newest - MARGIN_MILLIS)
          .forEach(leftovers::add);
    }
    if (delete) {
      for (Location.Entry file : leftovers) {
        file.location().delete();
        file.location().parent().deleteIfEmpty();
      }
    }
    return leftovers;
  }

  private Map<String, List<Location.Entry>> filesByKey() throws IOException {
    Map<String, List<Location.Entry>> files = new HashMap<>();
    for (Location.Entry interval : log.folder().list()) {
      for (Location.Entry own :
          interval.isFolder() ? interval.location().list() : List.<Location.Entry>of()) {
        String key = SegmentPaths.keyOf(own.location());
        Location.Entry zip = key != null ? own.location().child(SegmentPaths.ZIP).entry() : null;
        if (zip != null) {
          files.computeIfAbsent(key, first -> new ArrayList<>()).add(zip);
        }
      }
    }
    return files;
  }
}
