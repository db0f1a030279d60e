package io.ingot.core.column;

import io.ingot.core.scratch.IntArray;
import org.jspecify.annotations.Nullable;

/**
 * A string column's rows as ids of its sorted dictionary.
 *
 * @param ids the ids of all rows, one after another; the first {@code count} are used
 * @param starts where each row's ids start, and the end; null if every row has one id
 */
public record DictionaryIds(int rows, IntArray ids, int count, @Nullable IntArray starts)
    implements AutoCloseable {

  /** Where a row's ids start. For {@link #rows}, where the last row's end. */
  public int start(int row) {
    return starts == null ? row : starts.get(row);
  }

  @Override
  public void close() {
    ids.close();
    if (starts != null) {
      starts.close();
    }
  }
}
