package io.ingot.cli.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Messages;
import io.ingot.core.column.DistinctCount;
import io.ingot.sink.targets.FileSummary;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Segments by table and interval, and their columns added up. */
public record InspectReport(List<FileSummary> files, int rowsWanted) {
  private static final int BAR = 30;
  private static final Map<String, String> QUALIFIERS =
      Map.of("exact", "", "estimate", "about ", "minimum", "at least ");
  private static final ObjectMapper JSON = new ObjectMapper();

  private Map<String, List<FileSummary>> byTable() {
    return files.stream()
        .collect(Collectors.groupingBy(FileSummary::table, TreeMap::new, Collectors.toList()));
  }

  private static Stream<FileSummary> shown(List<FileSummary> all) {
    return all.stream().filter(file -> !file.hidden());
  }

  private static long total(List<FileSummary> all, ToLongFunction<FileSummary> measure) {
    return shown(all).mapToLong(measure).sum();
  }

  /**
   * A column over all segments.
   *
   * @param cardinalityIs "exact", "estimate" or "minimum"
   */
  record Total(
      String name,
      String type,
      long bytes,
      @Nullable Long cardinality,
      @Nullable String cardinalityIs) {}

  private static List<Total> columns(List<FileSummary> all) {
    return shown(all)
        .flatMap(file -> file.columns().stream())
        .collect(
            Collectors.groupingBy(
                column -> List.of(column.name(), column.type()),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .stream()
        .map(InspectReport::sum)
        .toList();
  }

  /** A dictionary is a segment's own, so only its values tell what several hold together. */
  private static Total sum(List<FileSummary.Column> parts) {
    FileSummary.Column first = parts.get(0);
    long bytes = parts.stream().mapToLong(FileSummary.Column::bytes).sum();
    LongSummaryStatistics sizes =
        parts.stream()
            .map(FileSummary.Column::cardinality)
            .filter(Objects::nonNull)
            .mapToLong(size -> size)
            .summaryStatistics();
    List<DistinctCount> values =
        parts.stream().map(FileSummary.Column::values).filter(Objects::nonNull).toList();
    if (sizes.getCount() == 0) {
      return new Total(first.name(), first.type(), bytes, null, null);
    } else if (parts.size() == 1 || values.size() < parts.size()) {
      return new Total(
          first.name(),
          first.type(),
          bytes,
          sizes.getMax(),
          parts.size() == 1 ? "exact" : "minimum");
    }
    long estimate = values.stream().reduce(DistinctCount::plus).orElseThrow().estimate();
    return new Total(
        first.name(),
        first.type(),
        bytes,
        Math.max(sizes.getMax(), Math.min(estimate, sizes.getSum())),
        "estimate");
  }

  private List<Map<String, @Nullable Object>> rows(List<FileSummary> all) {
    return shown(all).flatMap(file -> file.firstRows().stream()).limit(rowsWanted).toList();
  }

  public String json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode tables = json.putArray("tables");
    byTable().forEach((name, all) -> addTable(tables.addObject().put("name", name), all));
    return json.toString();
  }

  private void addTable(ObjectNode table, List<FileSummary> all) {
    table.put("rows", total(all, FileSummary::rows)).put("bytes", total(all, FileSummary::bytes));
    ArrayNode segments = table.putArray("segments");
    for (FileSummary file : all) {
      segments.add(JSON.<ObjectNode>valueToTree(file).without(List.of("table", "firstRows")));
    }
    table.set("columns", JSON.valueToTree(columns(all)));
    table.set("firstRows", JSON.valueToTree(rows(all)));
  }

  public String text() {
    StringJoiner text = new StringJoiner("\n\n");
    for (Map.Entry<String, List<FileSummary>> table : byTable().entrySet()) {
      List<FileSummary> all = table.getValue();
      String rows = Messages.count(total(all, FileSummary::rows), "row");
      String segments = Messages.count(shown(all).count(), "segment");
      String size = Report.size(total(all, FileSummary::bytes));
      text.add(table.getKey() + ": " + rows + " in " + segments + ", " + size);
      text.add(segmentTable(all).indented()).add(columnTable(all).indented());
      if (rowsWanted > 0) {
        text.add(TextTable.ofRows(rows(all)).indented());
      }
    }
    return text.toString();
  }

  /** The bars get the room that the other columns leave. */
  private static TextTable segmentTable(List<FileSummary> all) {
    int room = TextTable.MAX_WIDTH - segmentTable(all, 1).width() + 1;
    return segmentTable(all, Math.max(1, Math.min(BAR, room)));
  }

  private static TextTable segmentTable(List<FileSummary> all, int longestBar) {
    long maxRows = Math.max(1, all.stream().mapToLong(FileSummary::rows).max().orElse(0));
    TextTable table = new TextTable().add("interval", "version", "shard", "rows", "size", "");
    FileSummary before = null;
    for (FileSummary file : all) {
      boolean same =
          before != null
              && before.interval().equals(file.interval())
              && before.version().equals(file.version());
      String bar =
          "#".repeat((int) Math.ceil((double) (file.rows() * longestBar) / (double) maxRows));
      table.add(
          same
              ? ""
              : file.interval()
                  .replace(":00.000Z", "Z")
                  .replaceFirst("(.*)T00:00Z/(.*)T00:00Z", "$1/$2"),
          same ? "" : file.version(),
          file.shard(),
          Messages.number(file.rows()),
          Report.size(file.bytes()),
          file.hidden() ? "hidden" : bar);
      before = file;
    }
    return table;
  }

  private static TextTable columnTable(List<FileSummary> all) {
    TextTable table = new TextTable().add("column", "type", "bytes", "cardinality");
    for (Total column : columns(all)) {
      String cardinality =
          column.cardinality() == null
              ? ""
              : QUALIFIERS.get(column.cardinalityIs()) + Messages.number(column.cardinality());
      table.add(column.name(), column.type(), Report.size(column.bytes()), cardinality);
    }
    return table;
  }
}
