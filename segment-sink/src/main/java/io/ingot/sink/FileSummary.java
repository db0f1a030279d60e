package io.ingot.sink;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code ingot inspect} shows of one committed file.
 *
 * @param hidden whether a later version has replaced all of it
 * @param bytes as stored
 */
public record FileSummary(
    String table,
    String interval,
    String version,
    int shard,
    String file,
    boolean hidden,
    long rows,
    long bytes,
    List<Column> columns,
    List<Map<String, @Nullable Object>> firstRows) {
  public static final Comparator<FileSummary> ORDER =
      Comparator.comparing(FileSummary::interval)
          .thenComparing(FileSummary::version)
          .thenComparingInt(FileSummary::shard);

  /** One column of it. */
  public record Column(String name, String type, long bytes, @Nullable Long cardinality) {}
}
