package io.ingot.druid.stream;

import io.ingot.sink.storage.SegmentPaths;
import io.ingot.sink.storage.StreamLog;
import io.ingot.druid.record.CommitRecord;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the segments that a stream built and lost in a crash. Each checkpoint commits all that was
 * built before it, and a commit is recorded before Druid hears of it. So a file that no record
 * lists, and that is older than a recorded file of the same stream, is in no state and in no Druid.
 */
public record StreamCleaner(StreamLog log) {
  /** For clocks that are set back, and for stores that date a file by the start of its upload. */
  private static final long MARGIN_MILLIS = Duration.ofHours(24).toMillis();

  private static final Pattern SEGMENT_FOLDER = Pattern.compile("\\d+_([0-9a-f]{16})_[0-9a-f]{8}");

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
        Matcher name = SEGMENT_FOLDER.matcher(own.location().name());
        Location.Entry zip = name.matches() ? own.location().child(SegmentPaths.ZIP).entry() : null;
        if (zip != null) {
          files.computeIfAbsent(name.group(1), key -> new ArrayList<>()).add(zip);
        }
      }
    }
    return files;
  }
}
