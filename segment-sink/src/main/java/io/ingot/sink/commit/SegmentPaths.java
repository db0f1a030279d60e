package io.ingot.sink.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.RangeSet;
import com.google.common.hash.Hashing;
import io.ingot.core.time.Window;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.java.util.common.Intervals;
import org.joda.time.Interval;
import org.joda.time.format.DateTimeFormatter;
import org.joda.time.format.ISODateTimeFormat;
import org.jspecify.annotations.Nullable;

/**
 * Names below a table's folder. A segment's file lies in {@code START_END/SHARD_KEY_ATTEMPT/},
 * where KEY names the run or stream that wrote it.
 */
public final class SegmentPaths {

  /** Without colons, which HDFS does not allow in a path. */
  static final DateTimeFormatter TIME = ISODateTimeFormat.basicDateTime().withZoneUTC();

  private static final Pattern SEGMENT =
      Pattern.compile("[^/]+/\\d+_([0-9a-f]{16})_[0-9a-f]{8}/[^/]+");

  private static final Pattern REJECTS =
      Pattern.compile("rejects-([0-9a-f]{16})-[0-9a-f]{8}\\.jsonl");

  private SegmentPaths() {}

  /**
   * A fresh path, in a folder of its own, as Druid's kill task deletes a local zip's whole folder.
   */
  public static String fresh(Window window, int shard, String key, String fileName) {
    return folderOf(window.interval()) + "/" + shard + "_" + key + "_" + random(8) + "/" + fileName;
  }

  /** The path that {@link #fresh} gave a file, under whichever folder or scheme it lies now. */
  public static String relative(String uri) {
    List<String> parts = Splitter.on('/').splitToList(uri);
    return String.join("/", parts.subList(Math.max(0, parts.size() - 3), parts.size()));
  }

  /** The key in a path that {@link #fresh} made, or null for any other. */
  public static @Nullable String keyOf(String path) {
    Matcher name = SEGMENT.matcher(path);
    return name.matches() ? name.group(1) : null;
  }

  /** The start of the names of a run's or a stream's rejects files. */
  public static String rejectsPrefix(String key) {
    return "rejects-" + key + "-";
  }

  /** The key in the name of a rejects file, or null for any other file. */
  static @Nullable String keyOfRejects(Location file) {
    Matcher name = REJECTS.matcher(file.name());
    return name.matches() ? name.group(1) : null;
  }

  public static String folderOf(Interval interval) {
    return TIME.print(interval.getStartMillis()) + "_" + TIME.print(interval.getEndMillis());
  }

  public static boolean isIntervalFolder(String name) {
    return name.matches("-?\\d{8,}T\\d{6}\\.\\d{3}Z_\\d{8,}T\\d{6}\\.\\d{3}Z");
  }

  /** The folders below a table's whose intervals overlap some others. */
  public static List<Location> intervalFolders(Location table, List<Interval> intervals)
      throws IOException {
    RangeSet<Long> time = Spans.of(intervals);
    return table
        .list(name -> isIntervalFolder(name) && time.intersects(Spans.range(intervalOf(name))))
        .stream()
        .map(Location.Entry::location)
        .toList();
  }

  public static Interval intervalOf(String path) {
    String[] times = path.split("[_/]", 3);
    return Intervals.utc(parseTime(times[0]), parseTime(times[1]));
  }

  /**
   * Joda reads this form only with a year of four digits, and the last day of 9999 ends in 10000.
   */
  private static long parseTime(String basic) {
    return DateTimes.of(basic.replaceFirst("(..)(..)T(..)(..)", "-$1-$2T$3:$4:")).getMillis();
  }

  /** Hexadecimal digits that no other call gives. */
  public static String random(int digits) {
    return hash(UUID.randomUUID().toString(), digits);
  }

  public static String hash(String text, int digits) {
    return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, digits);
  }
}
