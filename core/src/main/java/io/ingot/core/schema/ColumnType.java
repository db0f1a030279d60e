package io.ingot.core.schema;

/** How a column is stored. */
public enum ColumnType {
  STRING,
  LONG,
  FLOAT,
  DOUBLE,
  /** A dimension that takes the type of its values, which may be lists and objects. */
  AUTO,
  /** A sketch, or a first or last value with its time. */
  COMPLEX
}
