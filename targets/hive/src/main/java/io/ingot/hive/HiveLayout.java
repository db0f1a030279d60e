package io.ingot.hive;

import io.ingot.core.schema.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.joda.time.DateTimeZone;
import org.joda.time.format.DateTimeFormat;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns, and how its rows are cut and ordered.
 *
 * @param buckets 0 for a table without any
 * @param version of the bucket hash
 */
record HiveLayout(
    List<Column> columns,
    List<PartitionKey> partitionKeys,
    List<Column> bucketKeys,
    int buckets,
    int version,
    List<SortKey> sortKeys)
    implements Serializable {
  private static final String NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

  /**
   * A column in the files.
   *
   * @param source its name in the spec
   */
  record Column(String name, HiveType type, String source) implements Serializable {}

  /**
   * A column in the folders' names.
   *
   * @param source a dimension, or the time
   * @param format Joda's, for the time
   */
  record PartitionKey(String name, String type, String source, String format, String zone)
      implements Serializable {
    boolean isTime() {
      return source.equals(Schema.TIME_COLUMN);
    }

    String valueAt(long time) {
      return DateTimeFormat.forPattern(format)
          .withLocale(Locale.ENGLISH)
          .withZone(DateTimeZone.forID(zone))
          .print(time);
    }

    /** Hive has one partition for null and for empty text. */
    static String valueOf(@Nullable Object value) {
      return value == null || value.equals("") ? NULL_PARTITION : value.toString();
    }
  }

  /** Hive puts nulls first when it ascends, and last when it descends. */
  record SortKey(Column column, boolean ascending) implements Serializable {}

  /** A partition's name in the metastore. */
  String nameOf(List<String> values) {
    return path(values, "[\\x00-\\x1f\"#%'*/:=?\\\\\\x7f{\\[\\]^]");
  }

  /**
   * Its folders. They escape more than its name does, as Hive takes only a location that is also a
   * URI.
   */
  String foldersOf(List<String> values) {
    return path(values, "[\\x00-\\x7f&&[^\\w.,+@~-]]");
  }

  private String path(List<String> values, String escaped) {
    StringJoiner path = new StringJoiner("/");
    for (int i = 0; i < values.size(); i++) {
      String value =
          Pattern.compile(escaped)
              .matcher(values.get(i))
              .replaceAll(
                  special -> String.format(Locale.ROOT, "%%%02X", (int) special.group().charAt(0)));
      path.add(partitionKeys.get(i).name + "=" + value);
    }
    return path.toString();
  }

  String orcSchema() {
    return columns.stream()
        .map(column -> "`" + column.name + "`:" + column.type)
        .collect(Collectors.joining(",", "struct<", ">"));
  }
}
