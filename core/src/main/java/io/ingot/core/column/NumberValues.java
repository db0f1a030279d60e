package io.ingot.core.column;

import io.ingot.core.schema.ColumnType;
import io.ingot.core.scratch.IntArray;
import io.ingot.core.scratch.LongArray;

/**
 * A numeric column's rows.
 *
 * @param values longs, or for floats and doubles the bits of a double; 0 where null
 * @param nullRows the rows that are null, ascending; the first {@code nulls} are used
 */
public record NumberValues(ColumnType type, LongArray values, IntArray nullRows, int nulls)
    implements AutoCloseable {

  public int rows() {
    return values.length();
  }

  @Override
  public void close() {
    values.close();
    nullRows.close();
  }
}
