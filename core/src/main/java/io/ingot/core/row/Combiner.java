package io.ingot.core.row;

import io.ingot.core.schema.Schema;

/**
 * Merges equal keys before the shuffle, in bounded memory, and steps aside while that does not pay.
 */
public final class Combiner {
  /** The table must remove at least one row in this many. */
  private static final int WORTHWHILE = 5;

  private static final int MAX_REST = 32;

  private final RollupTable table;
  private final boolean rollup;
  private final long budget;
  private final RowConsumer output;
  private long added;
  private long rowsToPass;
  private int rest = 1;

  public Combiner(Schema schema, long budget, RowConsumer output) {
    this.table = new RollupTable(schema);
    this.rollup = schema.rollup();
    this.budget = budget;
    this.output = output;
  }

  /** Adds a row, and returns false if it is known to repeat an earlier key. */
  public boolean add(int tag, byte[] bytes, int row) {
    if (!rollup || rowsToPass > 0) {
      rowsToPass--;
      output.accept(tag, bytes, row);
      return true;
    }
    boolean fresh = table.add(tag, bytes, row);
    added++;
    if (table.bytes() > budget) {
      boolean paid = (added - table.groups()) * WORTHWHILE >= added;
      rest = paid ? 1 : Math.min(rest * 4, MAX_REST);
      rowsToPass = paid ? 0 : added * rest;
      flush();
    }
    return fresh;
  }

  public void flush() {
    table.drain(output);
    added = 0;
  }
}
