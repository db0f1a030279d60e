package io.ingot.cli.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Messages;
import io.ingot.sink.targets.FileSummary;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** Segments by table and interval, and their columns added up. */
public record InspectReport(List<FileSummary> files, int rowsWanted) {
  private static final int BAR = 30;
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

  private static Collection<FileSummary.Column> columns(List<FileSummary> all) {
    Map<String, FileSummary.Column> columns = new LinkedHashMap<>();
    for (FileSummary.Column column : shown(all).flatMap(file -> file.columns().stream()).toList()) {
      columns.merge(column.name() + "," + column.type(), column, InspectReport::sum);
    }
    return columns.values();
  }

  /** A dictionary is a segment's own, so the largest one stands for the column. */
  private static FileSummary.Column sum(FileSummary.Column left, FileSummary.Column right) {
    Long cardinality = ObjectUtils.max(left.cardinality(), right.cardinality());
    return new FileSummary.Column(
        left.name(), left.type(), left.bytes() + right.bytes(), cardinality);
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

  private static TextTable segmentTable(List<FileSummary> all) {
    long maxRows = Math.max(1, all.stream().mapToLong(FileSummary::rows).max().orElse(0));
    TextTable table = new TextTable().add("interval", "version", "shard", "rows", "size", "");
    FileSummary before = null;
    for (FileSummary file : all) {
      boolean same =
          before != null
              && before.interval().equals(file.interval())
              && before.version().equals(file.version());
      String bar = "#".repeat((int) Math.ceil((double) (file.rows() * BAR) / (double) maxRows));
      table.add(
          same ? "" : file.interval().replace(":00.000Z", "Z"),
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
    for (FileSummary.Column column : columns(all)) {
      String cardinality =
          column.cardinality() == null ? "" : Messages.number(column.cardinality());
      table.add(column.name(), column.type(), Report.size(column.bytes()), cardinality);
    }
    return table;
  }
}
