package io.ingot.core.field;

/** Where the readers of a row get their fields from, once, before the first row. */
@FunctionalInterface
public interface Fields {
  /** The field that will hold this name's value in each row. */
  Field field(String name);
}
