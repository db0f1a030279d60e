package io.ingot.core.schema;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A column that rows are grouped by.
 *
 * @param castTo Druid's name for the type that an AUTO dimension's values are converted to, if any
 */
public record Dimension(
    String name, ColumnType type, ListOrder listOrder, boolean bitmapIndex, @Nullable String castTo)
    implements Serializable {

  /** What happens to the elements of a list: Druid's {@code multiValueHandling}. */
  public enum ListOrder {
    SORTED_ARRAY,
    SORTED_SET,
    ARRAY
  }

  /** A dimension with the default settings, as a bare name in a spec or a discovered one has. */
  public static Dimension of(String name, ColumnType type) {
    return new Dimension(name, type, ListOrder.SORTED_ARRAY, type == ColumnType.STRING, null);
  }
}
