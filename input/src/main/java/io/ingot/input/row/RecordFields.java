package io.ingot.input.row;

import io.ingot.core.field.Field;
import io.ingot.core.field.Fields;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The fields that a format's records offer to the spec. */
public interface RecordFields extends Fields {
  /**
   * Reports each name that could become a dimension, with its field, by the time it has a value.
   */
  void discover(Predicate<String> wanted, BiConsumer<String, Field> listener);

  /** Empties the fields that are computed from others, for a record that has no value. */
  default void clearComputed() {}
}
