package io.ingot.core.schema;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * The columns of the rows that a job stores.
 *
 * @param dimensions the listed dimensions, in the order that rows sort by
 * @param discover whether other input fields become dimensions too
 * @param discoveredType STRING or AUTO
 * @param notDiscovered the fields that never do
 * @param rollup whether rows with equal time and dimensions become one
 */
public record Schema(
    List<Dimension> dimensions,
    boolean discover,
    ColumnType discoveredType,
    Set<String> notDiscovered,
    List<Metric> metrics,
    boolean rollup)
    implements Serializable {

  public static final String TIME_COLUMN = "__time";

  public static final String NAME_RULE =
      "a column's name is not empty and has no comma or line break";

  public Schema {
    dimensions = List.copyOf(dimensions);
    notDiscovered = Set.copyOf(notDiscovered);
    metrics = List.copyOf(metrics);
  }

  /** Druid lists a segment's columns in lines of text, with commas between the fields. */
  public static boolean isColumnName(String name) {
    return !name.isEmpty() && name.chars().noneMatch(c -> c == ',' || c == '\n' || c == '\r');
  }

  /** The place of a listed dimension, or -1. */
  public int indexOf(String dimension) {
    return dimensions.stream().map(Dimension::name).toList().indexOf(dimension);
  }

  /** Whether an input field of this name becomes a dimension without being listed. */
  public boolean discovers(String field) {
    return discover && !notDiscovered.contains(field) && indexOf(field) < 0;
  }

  /** A listed or discovered dimension. */
  public Dimension dimension(String name) {
    return indexOf(name) < 0 ? Dimension.of(name, discoveredType) : dimensions.get(indexOf(name));
  }

  /** The names of the dictionaries that its metrics use. */
  public List<String> dictionaries() {
    return metrics.stream().map(Metric::dictionary).filter(Objects::nonNull).distinct().toList();
  }
}
