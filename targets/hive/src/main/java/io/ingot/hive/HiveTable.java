package io.ingot.hive;

import java.io.Serializable;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A table, by its name in the metastore. */
record HiveTable(String database, String name, HiveLayout layout) implements Serializable {
  /** The statements that do by hand what a commit does in the metastore. */
  String commitSql(String tableLocation, Map<List<String>, String> partitions) {
    String table = "`" + database + "`.`" + name + "`";
    StringBuilder sql =
        new StringBuilder(
            "CREATE EXTERNAL TABLE IF NOT EXISTS "
                + table
                + list(" ", layout.columns(), column -> "`" + column.name() + "` " + column.type())
                + list(
                    "\n  PARTITIONED BY ",
                    layout.partitionKeys(),
                    key -> "`" + key.name() + "` " + key.type())
                + list("\n  CLUSTERED BY ", layout.bucketKeys(), key -> "`" + key.name() + "`")
                + list(
                    " SORTED BY ",
                    layout.sortKeys(),
                    key -> "`" + key.column().name() + (key.ascending() ? "` ASC" : "` DESC"))
                + (layout.buckets() == 0 ? "" : " INTO " + layout.buckets() + " BUCKETS")
                + "\n  STORED AS ORC LOCATION "
                + text(tableLocation)
                + " TBLPROPERTIES ('bucketing_version'='"
                + layout.version()
                + "');\n");
    partitions.forEach(
        (values, location) -> {
          String partition =
              list(
                  " PARTITION ",
                  IntStream.range(0, values.size()).boxed().toList(),
                  i -> "`" + layout.partitionKeys().get(i).name() + "`=" + text(values.get(i)));
          if (!values.isEmpty()) {
            sql.append(
                "ALTER TABLE "
                    + table
                    + " ADD IF NOT EXISTS"
                    + partition
                    + " LOCATION "
                    + text(location)
                    + ";\n");
          }
          sql.append(
              "ALTER TABLE " + table + partition + " SET LOCATION " + text(location) + ";\n");
        });
    return sql.toString();
  }

  private static <T> String list(String lead, List<T> items, Function<T, String> text) {
    return items.isEmpty()
        ? ""
        : items.stream().map(text).collect(Collectors.joining(", ", lead + "(", ")"));
  }

  /**
   * Also what a client would take for the end of a statement or for a variable is written by its
   * number.
   */
  private static String text(String value) {
    return "'"
        + Pattern.compile("[\\x00-\\x1f'\\\\;$]")
            .matcher(value)
            .replaceAll(
                special ->
                    Matcher.quoteReplacement(
                        "\\u" + HexFormat.of().toHexDigits(special.group().charAt(0))))
        + "'";
  }
}
