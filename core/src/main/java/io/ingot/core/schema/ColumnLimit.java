package io.ingot.core.schema;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a target's column can hold, where that is less than Druid's would.
 *
 * @param storedAs for messages, such as "INT in Pinot"
 * @param lists whether a row may have several values
 * @param nullable whether a row can be stored with a null here
 * @param conversion a further test of the time or of a dimension's values, if they need one
 */
public record ColumnLimit(
    String storedAs,
    NumberRange range,
    boolean lists,
    boolean nullable,
    @Nullable Conversion conversion)
    implements Serializable {

  /** The target's own way from a value to what it stores. */
  @FunctionalInterface
  public interface Conversion extends Serializable {
    /** Throws an IngotException that says why, if the text or number cannot be stored. */
    void check(Object value);
  }
}
