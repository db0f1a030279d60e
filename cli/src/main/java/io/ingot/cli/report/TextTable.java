package io.ingot.cli.report;

import com.google.common.base.Strings;
import io.ingot.core.DruidJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Lines of cells, in columns as wide as their widest. */
final class TextTable {
  private static final int WIDEST_VALUE = 40;

  private final List<List<String>> lines = new ArrayList<>();

  /** Rows under the names of their columns. */
  static TextTable ofRows(List<Map<String, @Nullable Object>> rows) {
    List<String> names = rows.stream().flatMap(row -> row.keySet().stream()).distinct().toList();
    TextTable table = new TextTable().add(names.toArray());
    for (Map<String, @Nullable Object> row : rows) {
      table.add(names.stream().map(name -> cell(row.get(name))).toArray());
    }
    return table;
  }

  private static String cell(@Nullable Object value) {
    String text =
        value instanceof String plain ? plain : DruidJson.mapper().valueToTree(value).toString();
    return StringUtils.abbreviate(text, WIDEST_VALUE);
  }

  /** Control characters in the data must not reach a terminal. */
  TextTable add(Object... cells) {
    lines.add(
        Stream.of(cells).map(cell -> cell.toString().replaceAll("[\\p{Cc}\\p{Cf}]", "?")).toList());
    return this;
  }

  String indented() {
    int[] widths = new int[lines.stream().mapToInt(List::size).max().orElse(0)];
    lines.forEach(
        line ->
            IntStream.range(0, line.size())
                .forEach(i -> widths[i] = Math.max(widths[i], line.get(i).length())));
    return lines.stream()
        .map(
            line ->
                IntStream.range(0, line.size())
                    .mapToObj(i -> "  " + Strings.padEnd(line.get(i), widths[i], ' '))
                    .collect(Collectors.joining())
                    .stripTrailing())
        .collect(Collectors.joining("\n"));
  }
}
