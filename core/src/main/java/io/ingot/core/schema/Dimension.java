package io.ingot.core.schema;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column that rows are grouped by.
 *
 * @param castTo Druid's name for the type that an AUTO dimension's values are converted to, if any
 * @param coordinates null unless it is spatial; then the fields that make its point, maybe none
 */
public record Dimension(
    String name,
    ColumnType type,
    ListOrder listOrder,
    boolean bitmapIndex,
    @Nullable String castTo,
    @Nullable List<String> coordinates)
    implements Serializable {

  /** What happens to the elements of a list: Druid's {@code multiValueHandling}. */
  public enum ListOrder {
    SORTED_ARRAY,
    SORTED_SET,
    ARRAY
  }

  /** A dimension that is not spatial. */
  public Dimension(
      String name,
      ColumnType type,
      ListOrder listOrder,
      boolean bitmapIndex,
      @Nullable String castTo) {
    this(name, type, listOrder, bitmapIndex, castTo, null);
  }

  /** A text dimension of points, such as "52.5,13.3", with an index for Druid's spatial filter. */
  public static Dimension spatial(String name, List<String> coordinates) {
    return new Dimension(
        name, ColumnType.STRING, ListOrder.SORTED_ARRAY, true, null, List.copyOf(coordinates));
  }

  public boolean isSpatial() {
    return coordinates != null;
  }

  /** A dimension with the default settings, as a bare name in a spec or a discovered one has. */
  public static Dimension of(String name, ColumnType type) {
    return new Dimension(name, type, ListOrder.SORTED_ARRAY, type == ColumnType.STRING, null);
  }
}
