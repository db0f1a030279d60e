package io.ingot.sink.commit;

import io.ingot.io.storage.Location;
import io.ingot.io.storage.StorageCalls;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.java.util.common.JodaUtils;
import org.joda.time.Interval;

/**
 * The files of one commit. It is written before the target hears of them, so that whoever comes
 * later can find out whether the commit has landed.
 */
public record CommitRecord(String table, Intent intent, List<StagedFile> files) {
  /** Names the record. The same files give the same name. */
  public String id() {
    return SegmentPaths.hash(String.join("\n", paths()), 16);
  }

  public List<String> paths() {
    return files.stream().map(StagedFile::path).toList();
  }

  /** All the time that the commit touches. */
  public List<Interval> intervals() {
    return JodaUtils.condenseIntervals(
        Stream.concat(
                files.stream().map(StagedFile::span),
                intent.dropIntervals().stream().map(Intervals::of))
            .toList());
  }

  /** Fails unless each file is there, whole. */
  public void checkSizes(Location folder) throws IOException {
    StorageCalls.forEach(files, file -> folder.child(file.path()).checkSize(file.bytes()));
  }

  /** False for a record of format 1 that lists nothing but paths. */
  boolean describesItsFiles() {
    return files.stream().noneMatch(file -> file.bytes() == StagedFile.UNKNOWN);
  }
}
