package io.ingot.core.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.bytes.Cells;
import io.ingot.core.row.Block;
import io.ingot.core.row.Rows;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Schema;
import io.ingot.core.scratch.ByteStrings;
import io.ingot.core.scratch.IntArray;
import io.ingot.core.scratch.Scratch;
import io.ingot.core.time.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Takes a shard's rows in any order, splits them into columns, and sorts them. */
public final class ShardBuilder {
  private final Schema schema;
  private final Window window;
  private final Scratch scratch;
  private final KeyColumn time;
  private final List<KeyColumn> listed;
  private final Dictionary discoveredNames;
  private final List<KeyColumn> discovered = new ArrayList<>();

  /** Each metric's states by row. A state is never empty, so an empty one stands for null. */
  private final List<ByteStrings> states;

  private int[] rowStarts = new int[256];
  private int[] cursors = new int[256];
  private int rows;
  private long events;

  public ShardBuilder(Schema schema, Window window, Scratch scratch) {
    this.schema = schema;
    this.window = window;
    this.scratch = scratch;
    time = new KeyColumn(Dimension.of(Schema.TIME_COLUMN, ColumnType.LONG), scratch);
    listed =
        schema.dimensions().stream().map(dimension -> new KeyColumn(dimension, scratch)).toList();
    discoveredNames = new Dictionary(scratch);
    states = schema.metrics().stream().map(metric -> new ByteStrings(scratch)).toList();
  }

  /** Works through a block column by column, which keeps one dictionary in the cache at a time. */
  public void add(Block block) {
    int count = findRows(block);
    byte[] bytes = withTimesInWindow(block, count);
    time.addAll(rows, bytes, cursors, count);
    for (KeyColumn column : listed) {
      column.addAll(rows, bytes, cursors, count);
    }
    for (int i = 0; i < count; i++) {
      int keyEnd = Rows.keyEnd(bytes, rowStarts[i]);
      for (int at = cursors[i]; at < keyEnd; ) {
        at = discoveredColumn(bytes, at).add(rows + i, bytes, Cells.skip(bytes, at));
      }
      events += Rows.events(bytes, rowStarts[i]);
      cursors[i] = Rows.firstMetric(bytes, rowStarts[i]);
    }
    for (ByteStrings metric : states) {
      addStates(metric, bytes, count);
    }
    rows += count;
  }

  private int findRows(Block block) {
    int count = 0;
    for (int row = 0; row < block.length(); row += Rows.length(block.bytes(), row)) {
      if (count == cursors.length) {
        cursors = Arrays.copyOf(cursors, count * 2);
        rowStarts = Arrays.copyOf(rowStarts, count * 2);
      }
      rowStarts[count] = row;
      cursors[count++] = Rows.keyStart(row);
    }
    return count;
  }

  /**
   * A query bucket that starts before the window is stored at the window's start, as in Druid. That
   * happens before the sort, since another bucket may start exactly there.
   */
  private byte[] withTimesInWindow(Block block, int count) {
    byte[] bytes = block.bytes();
    for (int i = 0; i < count; i++) {
      if (Rows.time(bytes, rowStarts[i]) < window.start()) {
        bytes = bytes == block.bytes() ? bytes.clone() : bytes;
        Rows.setTime(bytes, rowStarts[i], window.start());
      }
    }
    return bytes;
  }

  private KeyColumn discoveredColumn(byte[] bytes, int nameCell) {
    int header = Cells.header(bytes, nameCell);
    int start = Cells.start(nameCell, header);
    int id = discoveredNames.idOf(bytes, start, Cells.length(header));
    if (id == discovered.size()) {
      String name = new String(bytes, start, Cells.length(header), UTF_8);
      discovered.add(new KeyColumn(Dimension.of(name, schema.discoveredType()), scratch));
    }
    return discovered.get(id);
  }

  private void addStates(ByteStrings metric, byte[] bytes, int count) {
    for (int i = 0; i < count; i++) {
      int header = Cells.header(bytes, cursors[i]);
      int start = Cells.start(cursors[i], header);
      int length = header == Cells.NULL ? 0 : Cells.length(header);
      metric.add(bytes, start, length);
      cursors[i] = start + length;
    }
  }

  /** Ends the input. */
  public SortedShard sort() {
    discovered.sort(Comparator.comparing(column -> column.dimension().name()));
    List<KeyColumn> dimensions = new ArrayList<>(listed);
    dimensions.addAll(discovered);
    RowKeys keys = new RowKeys();
    for (KeyColumn column : listed.subList(0, schema.timePosition())) {
      keys.add(column.ranks(), column.sort(rows, true));
    }
    keys.add(time.ranks(), time.sort(rows, false));
    for (KeyColumn column : listed.subList(schema.timePosition(), listed.size())) {
      keys.add(column.ranks(), column.sort(rows, false));
    }
    addDiscovered(keys);
    IntArray order = RadixSorter.sort(scratch, rows, keys);
    BitSet merged = schema.rollup() ? keys.repeats() : new BitSet();
    SortedShard shard =
        new SortedShard(
            schema, scratch, time, dimensions, new MetricStates(states, order, merged), events);
    shard.splitSums(Map.of());
    return shard;
  }

  /** Each run of sparse columns is one key, so that none of them needs a rank for every row. */
  private void addDiscovered(RowKeys keys) {
    SparseKeys sparse = new SparseKeys(scratch, rows);
    for (KeyColumn column : discovered) {
      column.settle(rows);
      int ranks = column.sort(rows, false);
      if (column.sparseRows() == null) {
        sparse.drainTo(keys);
        keys.add(column.ranks(), ranks);
      } else {
        sparse.add(column);
      }
    }
    sparse.drainTo(keys);
  }
}
