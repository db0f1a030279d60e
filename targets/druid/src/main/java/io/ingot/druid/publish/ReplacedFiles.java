package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeMap;
import com.google.common.collect.TreeRangeSet;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.Publisher;
import io.ingot.sink.commit.SegmentPaths;
import io.ingot.sink.commit.Spans;
import io.ingot.sink.commit.StoredSegment;
import io.ingot.sink.targets.ReplacedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.java.util.common.JodaUtils;
import org.joda.time.Interval;

/** Finds the files that still hold rows which queries no longer see. */
public final class ReplacedFiles {
  private ReplacedFiles() {}

  /**
   * Those that overlap an interval, among the folder's and those that a live Druid lists, used or
   * not.
   */
  public static List<ReplacedFile> find(Publisher publisher, Location folder, Interval interval)
      throws IOException {
    List<JsonNode> known = new ArrayList<>();
    if (publisher instanceof LivePublisher druid) {
      known.addAll(druid.used(folder.name(), List.of(interval)));
      known.addAll(druid.unused(folder.name(), Intervals.ETERNITY));
    }
    known.addAll(Timeline.inStorage(folder, List.of(interval)));
    known.removeIf(
        segment ->
            Descriptors.isTombstone(segment) || !Descriptors.interval(segment).overlaps(interval));
    if (known.isEmpty()) {
      return List.of();
    }
    List<Interval> time =
        JodaUtils.condenseIntervals(known.stream().map(Descriptors::interval).toList());
    List<JsonNode> used =
        publisher instanceof LivePublisher druid
            ? druid.used(folder.name(), time)
            : Timeline.inStorage(folder, time);
    RangeMap<Long, String> versions = TreeRangeMap.create();
    used.stream()
        .sorted(Comparator.comparing(Descriptors::version))
        .forEach(
            segment ->
                versions.put(
                    Spans.range(Descriptors.interval(segment)), Descriptors.version(segment)));
    Set<String> inUse = new HashSet<>();
    Set<String> settled = new HashSet<>();
    List<StoredSegment> shown = Timeline.segments(used, List.of(Intervals.ETERNITY));
    for (int i = 0; i < used.size(); i++) {
      if (!shown.get(i).visible().isEmpty()) {
        inUse.add(identity(used.get(i)));
      }
      if (Spans.of(shown.get(i).visible())
          .encloses(Spans.range(Descriptors.interval(used.get(i))))) {
        settled.add(identity(used.get(i)));
      }
    }
    // Of a file's several descriptors, the latest says whether it is replaced.
    known.sort(Comparator.comparing(Descriptors::version).reversed());
    List<ReplacedFile> files = new ArrayList<>();
    for (JsonNode segment : known) {
      if (settled.add(identity(segment))) {
        files.add(
            new ReplacedFile(
                Descriptors.file(segment),
                !inUse.contains(identity(segment)) && isCovered(segment, versions),
                Descriptors.unreadable(segment)));
      }
    }
    return files;
  }

  /**
   * Deletes a file, and its descriptor last, by which a second try finds what the first has left.
   */
  public static void purge(Location file) throws IOException {
    file.delete();
    if (SegmentPaths.keyOf(SegmentPaths.relative(file.toString())) != null) {
      file.parent().delete();
    }
  }

  /** A file of Ingot's is the same one under any scheme or mount point. */
  private static String identity(JsonNode segment) {
    String path = Descriptors.path(segment);
    return SegmentPaths.keyOf(path) == null ? Descriptors.file(segment) : path;
  }

  private static boolean isCovered(JsonNode segment, RangeMap<Long, String> versions) {
    Range<Long> own = Spans.range(Descriptors.interval(segment));
    RangeSet<Long> later = TreeRangeSet.create();
    versions
        .subRangeMap(own)
        .asMapOfRanges()
        .forEach(
            (part, version) -> {
              if (version.compareTo(Descriptors.version(segment)) > 0) {
                later.add(part);
              }
            });
    return later.encloses(own);
  }
}
