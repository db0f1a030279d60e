package io.ingot.core.row;

import io.ingot.core.aggregate.Accumulator;
import io.ingot.core.aggregate.Aggregators;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;
import io.ingot.core.schema.Schema;
import java.util.Arrays;

/**
 * Merges rows that have the same tag and key. A key's first row is kept as it came and reaches the
 * accumulators only when a second arrives, so rows that do not roll up cost one copy.
 */
public final class RollupTable {
  private static final int SMALLEST = 256;
  private static final int UNMERGED = -1;

  /** A first row follows its tag and its state, so that one cache miss brings all three. */
  private static final int TAG = -2 * Integer.BYTES;

  private static final int STATE = -Integer.BYTES;

  /** Per group: up to four slots of the hash table. */
  private static final int BYTES_PER_GROUP = 32;

  private final Accumulator[] accumulators;
  private final ByteSink firstRows = new ByteSink();
  private final ByteSink merged = new ByteSink();

  /** Open addressing: the hash above and the first row's place below, or 0. */
  private long[] slots = new long[SMALLEST];

  private long[] eventsOfState = new long[SMALLEST];
  private int groups;
  private int states;
  private long stateBytes;

  public RollupTable(Schema schema) {
    accumulators =
        schema.metrics().stream()
            .map(metric -> Aggregators.of(metric.factory()).accumulator())
            .toArray(Accumulator[]::new);
  }

  public int groups() {
    return groups;
  }

  /** The heap in use, counted as used and not as each sketch's largest size. */
  public long bytes() {
    return firstRows.size() + (long) groups * BYTES_PER_GROUP + stateBytes;
  }

  /** Adds a row, and returns whether its key is new. */
  public boolean add(int tag, byte[] bytes, int row) {
    int hash = Rows.hash(bytes, row) + tag * 0x61C88647;
    int mask = slots.length - 1;
    int at = hash & mask;
    byte[] rows = firstRows.array();
    for (long slot = slots[at]; slot != 0; slot = slots[at]) {
      int first = (int) slot;
      if ((int) (slot >>> 32) == hash
          && Bytes.getInt(rows, first + TAG) == tag
          && sameKey(first, bytes, row)) {
        int state = Bytes.getInt(rows, first + STATE);
        merge(state == UNMERGED ? openState(first) : state, bytes, row);
        return false;
      }
      at = (at + 1) & mask;
    }
    firstRows.writeInt(tag);
    firstRows.writeInt(UNMERGED);
    slots[at] = (long) hash << 32 | firstRows.size();
    firstRows.write(bytes, row, Rows.length(bytes, row));
    if (++groups * 2 > slots.length) {
      growSlots();
    }
    return true;
  }

  /** Hands over one row for each key, and empties the table. */
  public void drain(RowConsumer consumer) {
    byte[] rows = firstRows.array();
    for (int row = -TAG; row < firstRows.size(); row += Rows.length(rows, row) - TAG) {
      int tag = Bytes.getInt(rows, row + TAG);
      int state = Bytes.getInt(rows, row + STATE);
      if (state == UNMERGED) {
        consumer.accept(tag, rows, row);
        continue;
      }
      merged.clear();
      merged.write(rows, row, Rows.keyEnd(rows, row) - row);
      merged.writeVarLong(eventsOfState[state]);
      for (Accumulator accumulator : accumulators) {
        accumulator.take(state, merged);
      }
      Rows.end(merged);
      consumer.accept(tag, merged.array(), 0);
    }
    // One large drain must not make every later small one pay for clearing a large table.
    if (slots.length > SMALLEST && groups < slots.length / 16) {
      slots = new long[SMALLEST];
    } else {
      Arrays.fill(slots, 0);
    }
    firstRows.clear();
    groups = 0;
    states = 0;
    stateBytes = 0;
  }

  private boolean sameKey(int first, byte[] bytes, int row) {
    byte[] rows = firstRows.array();
    return Arrays.equals(
        rows,
        Rows.keyStart(first),
        Rows.keyEnd(rows, first),
        bytes,
        Rows.keyStart(row),
        Rows.keyEnd(bytes, row));
  }

  private void growSlots() {
    long[] old = slots;
    slots = new long[old.length * 2];
    int mask = slots.length - 1;
    for (long slot : old) {
      if (slot != 0) {
        int at = (int) (slot >>> 32) & mask;
        while (slots[at] != 0) {
          at = (at + 1) & mask;
        }
        slots[at] = slot;
      }
    }
  }

  private int openState(int first) {
    int state = states++;
    if (state == eventsOfState.length) {
      eventsOfState = Arrays.copyOf(eventsOfState, state * 2);
    }
    Bytes.putInt(firstRows.array(), first + STATE, state);
    eventsOfState[state] = 0;
    stateBytes += Long.BYTES;
    for (Accumulator accumulator : accumulators) {
      stateBytes += accumulator.open(state);
    }
    merge(state, firstRows.array(), first);
    return state;
  }

  private void merge(int state, byte[] bytes, int row) {
    eventsOfState[state] += Rows.events(bytes, row);
    int at = Rows.firstMetric(bytes, row);
    for (Accumulator accumulator : accumulators) {
      int header = Cells.header(bytes, at);
      at = Cells.start(at, header);
      if (header != Cells.NULL) {
        stateBytes += accumulator.add(state, bytes, at, Cells.length(header));
        at += Cells.length(header);
      }
    }
  }
}
