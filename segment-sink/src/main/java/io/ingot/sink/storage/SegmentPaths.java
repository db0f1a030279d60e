package io.ingot.sink.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.ingot.core.time.Window;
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
 * Names below a datasource's folder. A segment is {@code START_END/SHARD_KEY_ATTEMPT/index.zip}.
 */
public final class SegmentPaths {
  public static final String ZIP = "index.zip";
  public static final String DESCRIPTOR = "descriptor.json";
  public static final String STREAM = "_stream";

  /** Without colons, which HDFS does not allow in a path. */
  static final DateTimeFormatter TIME = ISODateTimeFormat.basicDateTime().withZoneUTC();

  private static final Pattern SEGMENT_FOLDER = Pattern.compile("\\d+_([0-9a-f]{16})_[0-9a-f]{8}");

  private SegmentPaths() {}

  /**
   * A fresh path, in a folder of its own, as Druid's kill task deletes a local zip's whole folder.
   */
  public static String fresh(Window window, int shard, String key) {
    return folderOf(window.interval()) + "/" + shard + "_" + key + "_" + random(8) + "/" + ZIP;
  }

  /** The key in the name of a folder that {@link #fresh} made, or null for any other. */
  public static @Nullable String keyOf(Location folder) {
    Matcher name = SEGMENT_FOLDER.matcher(folder.name());
    return name.matches() ? name.group(1) : null;
  }

  /** The start of the names of a run's or a stream's rejects files. */
  public static String rejectsPrefix(String key) {
    return "rejects-" + key + "-";
  }

  public static String folderOf(Interval interval) {
    return TIME.print(interval.getStartMillis()) + "_" + TIME.print(interval.getEndMillis());
  }

  public static boolean isIntervalFolder(String name) {
    return name.matches("-?\\d{8,}T\\d{6}\\.\\d{3}Z_\\d{8,}T\\d{6}\\.\\d{3}Z");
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
