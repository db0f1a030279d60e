package io.ingot.druid.format;

import io.ingot.core.column.DictionaryIds;
import io.ingot.core.scratch.IntArray;
import io.ingot.core.scratch.Scratch;

/** For each dictionary id, the rows that hold it, ascending: a counting sort of a column's ids. */
final class RowsByValue implements AutoCloseable {
  private final IntArray rows;
  private final IntArray starts;
  private final IntArray ends;

  RowsByValue(Scratch scratch, DictionaryIds column, int cardinality) {
    IntArray ids = column.ids();
    rows = scratch.ints(column.count());
    starts = scratch.ints(cardinality + 1);
    ends = scratch.ints(cardinality);
    for (int i = 0; i < column.count(); i++) {
      int next = ids.get(i) + 1;
      starts.set(next, starts.get(next) + 1);
    }
    for (int id = 0; id < cardinality; id++) {
      starts.set(id + 1, starts.get(id + 1) + starts.get(id));
    }
    starts.copyTo(ends, 0, cardinality);
    if (column.starts() == null) {
      for (int row = 0; row < column.rows(); row++) {
        append(ids.get(row), row);
      }
    } else {
      addLists(column);
    }
  }

  private void addLists(DictionaryIds column) {
    for (int row = 0; row < column.rows(); row++) {
      for (int i = column.start(row); i < column.start(row + 1); i++) {
        int id = column.ids().get(i);
        boolean repeatedInRow = end(id) > start(id) && rows.get(end(id) - 1) == row;
        if (!repeatedInRow) {
          append(id, row);
        }
      }
    }
  }

  private void append(int id, int row) {
    int at = ends.get(id);
    rows.set(at, row);
    ends.set(id, at + 1);
  }

  IntArray rows() {
    return rows;
  }

  int start(int id) {
    return starts.get(id);
  }

  int end(int id) {
    return ends.get(id);
  }

  @Override
  public void close() {
    rows.close();
    starts.close();
    ends.close();
  }
}
