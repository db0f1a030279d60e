package io.ingot.core.schema;

/** How a column is stored. */
public enum ColumnType {
  STRING,
  LONG,
  FLOAT,
  DOUBLE,
  /** A sketch, or a first or last value with its time. */
  COMPLEX
}
