package io.ingot.core.row;

import io.ingot.core.aggregate.Accumulator;
import io.ingot.core.aggregate.Aggregators;
import io.ingot.core.bytes.ByteSink;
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
  private static final int FACTS = 3;
  private static final int TAG = 1;
  private static final int STATE = 2;

  /** Per group: three ints, and up to four slots of the hash table. */
  private static final int BYTES_PER_GROUP = 44;

  private final Accumulator[] accumulators;
  private final ByteSink firstRows = new ByteSink();
  private final ByteSink merged = new ByteSink();

  /** Open addressing: the hash above, the group plus one below, or 0. */
  private long[] slots = new long[SMALLEST];

  /**
   * For each group, side by side so that they share a cache line: its first row's place, its tag
   * and its state.
   */
  private int[] facts = new int[FACTS * SMALLEST];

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
    for (long slot = slots[at]; slot != 0; slot = slots[at]) {
      int group = (int) slot - 1;
      if ((int) (slot >>> 32) == hash
          && facts[FACTS * group + TAG] == tag
          && sameKey(facts[FACTS * group], bytes, row)) {
        merge(
            facts[FACTS * group + STATE] == UNMERGED
                ? openState(group)
                : facts[FACTS * group + STATE],
            bytes,
            row);
        return false;
      }
      at = (at + 1) & mask;
    }
    slots[at] = (long) hash << 32 | (groups + 1);
    openGroup(tag, bytes, row);
    return true;
  }

  /** Hands over one row for each key, and empties the table. */
  public void drain(RowConsumer consumer) {
    byte[] rows = firstRows.array();
    for (int group = 0; group < groups; group++) {
      int row = facts[FACTS * group];
      int state = facts[FACTS * group + STATE];
      if (state == UNMERGED) {
        consumer.accept(facts[FACTS * group + TAG], rows, row);
        continue;
      }
      merged.clear();
      merged.write(rows, row, Rows.keyEnd(rows, row) - row);
      merged.writeVarLong(eventsOfState[state]);
      for (Accumulator accumulator : accumulators) {
        accumulator.take(state, merged);
      }
      Rows.end(merged);
      consumer.accept(facts[FACTS * group + TAG], merged.array(), 0);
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

  private void openGroup(int tag, byte[] bytes, int row) {
    if (FACTS * groups == facts.length) {
      facts = Arrays.copyOf(facts, facts.length * 2);
    }
    facts[FACTS * groups] = firstRows.size();
    facts[FACTS * groups + TAG] = tag;
    facts[FACTS * groups + STATE] = UNMERGED;
    firstRows.write(bytes, row, Rows.length(bytes, row));
    if (++groups * 2 > slots.length) {
      growSlots();
    }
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

  private int openState(int group) {
    int state = states++;
    if (state == eventsOfState.length) {
      eventsOfState = Arrays.copyOf(eventsOfState, state * 2);
    }
    facts[FACTS * group + STATE] = state;
    eventsOfState[state] = 0;
    stateBytes += Long.BYTES;
    for (Accumulator accumulator : accumulators) {
      stateBytes += accumulator.open(state);
    }
    merge(state, firstRows.array(), facts[FACTS * group]);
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
