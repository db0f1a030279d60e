package io.ingot.pinot;

import io.ingot.core.partition.Shard;
import io.ingot.sink.commit.SegmentPaths;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Names segments. A name is {@code TABLE_START_END_SHARD_} and then, in a batch, a hash of the
 * content; in a stream, the window's firing time and some random digits. No row's time is part of
 * it.
 *
 * @param live the names that the table answered from when the job started
 * @param retired those that its lineage hides. Pinot would go on hiding one that came back
 */
record SegmentNames(Set<String> live, Set<String> retired) implements Serializable {
  static final String SUFFIX = ".tar.gz";
  static final SegmentNames NONE = new SegmentNames(Set.of(), Set.of());

  private static final Pattern OWN =
      Pattern.compile(".*_(\\d{8}T\\d{6}\\.\\d{3}Z_\\d{8}T\\d{6}\\.\\d{3}Z)_\\d+_[^/]+");
  private static final int MAX_RETURNS = 1000;

  String ofBatch(String table, Shard shard, String contentHash) {
    String first = start(table, shard) + contentHash;
    List<String> candidates =
        IntStream.range(0, MAX_RETURNS)
            .mapToObj(again -> again == 0 ? first : first + "_" + again)
            .toList();
    return candidates.stream()
        .filter(live::contains)
        .findFirst()
        .or(() -> candidates.stream().filter(name -> !retired.contains(name)).findFirst())
        .orElseThrow();
  }

  /**
   * Two windows may have the same firing time and the same rows, after a restart, and both must
   * count.
   */
  static String ofStream(String table, Shard shard) {
    return start(table, shard) + "t" + shard.window().firingTime() + "_" + SegmentPaths.random(12);
  }

  private static String start(String table, Shard shard) {
    return table
        + "_"
        + SegmentPaths.folderOf(shard.window().interval())
        + "_"
        + shard.index()
        + "_";
  }

  /** Null for a name that Ingot did not make. */
  static @Nullable Interval intervalOf(String name) {
    Matcher own = OWN.matcher(name);
    return own.matches() ? SegmentPaths.intervalOf(own.group(1)) : null;
  }
}
