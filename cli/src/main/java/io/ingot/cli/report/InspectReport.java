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
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

  /** A dictionary is a segment's own, so the largest one stands for the column. */
  private static Collection<FileSummary.Column> columns(List<FileSummary> all) {
    return shown(all)
        .flatMap(file -> file.columns().stream())
        .collect(
            Collectors.toMap(
                column -> column.name() + "," + column.type(),
                column -> column,
                (left, right) ->
                    new FileSummary.Column(
                        left.name(),
                        left.type(),
                        left.bytes() + right.bytes(),
                        Stream.of(left.cardinality(), right.cardinality())
                            .filter(Objects::nonNull)
                            .max(Long::compare)
                            .orElse(null)),
                LinkedHashMap::new))
        .values();
  }

  private List<Map<String, @Nullable Object>> rows(List<FileSummary> all) {
    return shown(all).flatMap(file -> file.firstRows().stream()).limit(rowsWanted).toList();
  }

  public String json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode tables = json.putArray("tables");
    byTable()
        .forEach(
            (name, all) -> {
              ObjectNode table =
                  tables
                      .addObject()
                      .put("name", name)
                      .put("rows", shown(all).mapToLong(FileSummary::rows).sum())
                      .put("bytes", shown(all).mapToLong(FileSummary::bytes).sum());
              ArrayNode segments = table.putArray("segments");
              all.forEach(
                  file ->
                      segments.add(
                          JSON.<ObjectNode>valueToTree(file)
                              .without(List.of("table", "firstRows"))));
              table.set("columns", JSON.valueToTree(columns(all)));
              table.set("firstRows", JSON.valueToTree(rows(all)));
            });
    return json.toString();
  }

  public String text() {
    StringJoiner text = new StringJoiner("\n\n");
    byTable()
        .forEach(
            (name, all) -> {
              text.add(
                  name
                      + ": "
                      + Messages.count(shown(all).mapToLong(FileSummary::rows).sum(), "row")
                      + " in "
                      + Messages.count(shown(all).count(), "segment")
                      + ", "
                      + Report.size(shown(all).mapToLong(FileSummary::bytes).sum()));
              long most = Math.max(1, all.stream().mapToLong(FileSummary::rows).max().orElse(0));
              TextTable segments =
                  new TextTable().add("interval", "version", "shard", "rows", "size", "");
              FileSummary before = null;
              for (FileSummary file : all) {
                boolean same =
                    before != null
                        && before.interval().equals(file.interval())
                        && before.version().equals(file.version());
                segments.add(
                    same ? "" : file.interval().replace(":00.000Z", "Z"),
                    same ? "" : file.version(),
                    file.shard(),
                    Messages.number(file.rows()),
                    Report.size(file.bytes()),
                    file.hidden()
                        ? "hidden"
                        : "#"
                            .repeat((int) Math.ceil((double) (file.rows() * BAR) / (double) most)));
                before = file;
              }
              TextTable columns = new TextTable().add("column", "type", "bytes", "cardinality");
              columns(all)
                  .forEach(
                      column ->
                          columns.add(
                              column.name(),
                              column.type(),
                              Report.size(column.bytes()),
                              column.cardinality() == null
                                  ? ""
                                  : Messages.number(column.cardinality())));
              text.add(segments.indented()).add(columns.indented());
              if (rowsWanted > 0) {
                text.add(TextTable.ofRows(rows(all)).indented());
              }
            });
    return text.toString();
  }
}
