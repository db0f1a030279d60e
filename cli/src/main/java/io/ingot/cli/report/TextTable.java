package io.ingot.cli.report;

import com.google.common.base.Strings;
import io.ingot.core.DruidJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Lines of cells, in columns as wide as their widest. */
final class TextTable {
  static final int MAX_WIDTH = 100;
  private static final String GAP = "  ";
  private static final int WIDEST_VALUE = 40;

  private final List<List<String>> lines = new ArrayList<>();
  private boolean folds;

  /** Rows under the names of their columns. */
  static TextTable ofRows(List<Map<String, @Nullable Object>> rows) {
    List<String> names = rows.stream().flatMap(row -> row.keySet().stream()).distinct().toList();
    TextTable table = new TextTable().add(names.toArray());
    table.folds = true;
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

  private int[] widths() {
    int[] widths = new int[lines.stream().mapToInt(List::size).max().orElse(0)];
    lines.forEach(
        line ->
            IntStream.range(0, line.size())
                .forEach(i -> widths[i] = Math.max(widths[i], line.get(i).length())));
    return widths;
  }

  int width() {
    return IntStream.of(widths()).map(width -> GAP.length() + width).sum();
  }

  /** Rows of data that are too wide for a terminal go on below, with their next columns. */
  String indented() {
    int[] widths = widths();
    StringJoiner parts = new StringJoiner("\n\n");
    int from = 0;
    int used = 0;
    for (int column = 0; column < widths.length; column++) {
      if (folds && column > from && used + GAP.length() + widths[column] > MAX_WIDTH) {
        parts.add(part(widths, from, column));
        from = column;
        used = 0;
      }
      used += GAP.length() + widths[column];
    }
    return parts.add(part(widths, from, widths.length)).toString();
  }

  private String part(int[] widths, int from, int to) {
    return lines.stream()
        .map(
            line ->
                IntStream.range(from, Math.min(to, line.size()))
                    .mapToObj(i -> GAP + Strings.padEnd(line.get(i), widths[i], ' '))
                    .collect(Collectors.joining())
                    .stripTrailing())
        .collect(Collectors.joining("\n"));
  }
}
