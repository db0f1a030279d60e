package io.ingot.cli.rewrite;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.schema.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.joda.time.Interval;

/**
 * The rows that are to be deleted.
 *
 * @param filter Druid's JSON
 * @param values what the filter asks of each column, or nothing if it is more than such a list
 * @param isPlain whether the user named values, and not a filter that knows the columns' types
 */
public record RowMatch(JsonNode filter, Map<String, Set<String>> values, boolean isPlain) {
  /** The rows that have, in each of the columns, one of its values. */
  public static RowMatch ofValues(Map<String, Set<String>> values) {
    ObjectNode all = JsonNodeFactory.instance.objectNode().put("type", "and");
    ArrayNode fields = all.putArray("fields");
    values.forEach(
        (column, wanted) ->
            wanted.forEach(
                fields.addObject().put("type", "in").put("dimension", column).putArray("values")
                    ::add));
    return new RowMatch(all, values, true);
  }

  public static RowMatch ofFilter(JsonNode filter) {
    Map<String, Set<String>> values = new HashMap<>();
    return new RowMatch(filter, collect(filter, values) ? values : Map.of(), false);
  }

  private static boolean collect(JsonNode filter, Map<String, Set<String>> into) {
    String type = filter.path("type").asText();
    if (type.equals("and")) {
      return filter.path("fields").valueStream().allMatch(field -> collect(field, into));
    }
    List<JsonNode> values =
        switch (type) {
          case "selector" -> List.of(filter.path("value"));
          case "equals" -> List.of(filter.path("matchValue"));
          case "in", "inType" ->
              filter
                  .path(filter.has("sortedValues") ? "sortedValues" : "values")
                  .valueStream()
                  .toList();
          default -> List.of();
        };
    return !values.isEmpty()
        && !filter.hasNonNull("extractionFn")
        && values.stream().allMatch(value -> value.isTextual() || value.isNumber())
        && into.put(
                filter.path(filter.has("column") ? "column" : "dimension").asText(),
                values.stream().map(JsonNode::asText).collect(Collectors.toSet()))
            == null;
  }

  /**
   * The filter for the rows that stay. A null makes a comparison neither true nor false, and stays.
   */
  String complement(Interval interval) {
    ObjectNode not = JsonNodeFactory.instance.objectNode().put("type", "not");
    ArrayNode both =
        not.putObject("field")
            .put("type", "istrue")
            .putObject("field")
            .put("type", "and")
            .putArray("fields")
            .add(filter);
    both.addObject()
        .put("type", "interval")
        .put("dimension", Schema.TIME_COLUMN)
        .putArray("intervals")
        .add(interval.toString());
    return not.toString();
  }

  /** Leaves the values out, which may be personal. */
  @Override
  public String toString() {
    return "RowMatch" + values.keySet();
  }
}
