package io.ingot.core.column;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ingot.core.aggregate.Accumulator;
import io.ingot.core.aggregate.Aggregator;
import io.ingot.core.aggregate.Aggregators;
import io.ingot.core.aggregate.OverflowException;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Cells;
import io.ingot.core.row.RowConsumer;
import io.ingot.core.row.Rows;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Schema;
import io.ingot.core.scratch.ByteStrings;
import io.ingot.core.scratch.IntArray;
import io.ingot.core.scratch.LongArray;
import io.ingot.core.scratch.Scratch;
import io.ingot.core.time.Window;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A shard's rows, sorted by time and then by each dimension, to be read one column at a time. Rows
 * with equal keys that earlier stages had no room to merge are merged here, so rollup is perfect
 * whatever the size of their tables.
 */
public final class SortedShard {
  private final Window window;
  private final Scratch scratch;
  private final KeyColumn time;
  private final List<KeyColumn> dimensions;
  private final List<ByteStrings> states;

  /** The arrived rows in order, and the places in it that merge into the one before. */
  private final IntArray order;

  private final BitSet merged;

  /** For each stored row, an arrived row with its key. */
  private final IntArray keyRows;

  private final int rows;
  private final long events;
  private @Nullable BiConsumer<Integer, String> onOverflow;

  /** Takes a metric's final state for one row. A length of 0 stands for null. */
  @FunctionalInterface
  public interface StateConsumer<E extends Exception> {
    void accept(byte[] state, int from, int length) throws E;
  }

  SortedShard(
      Window window,
      Scratch scratch,
      KeyColumn time,
      List<KeyColumn> dimensions,
      List<ByteStrings> states,
      IntArray order,
      BitSet merged,
      long events) {
    this.window = window;
    this.scratch = scratch;
    this.time = time;
    this.dimensions = List.copyOf(dimensions);
    this.states = states;
    this.order = order;
    this.merged = merged;
    this.events = events;
    rows = order.length() - merged.cardinality();
    keyRows = merged.isEmpty() ? order : scratch.ints(rows);
    for (int row = 0, at = 0; row < rows && !merged.isEmpty(); at = merged.nextClearBit(at + 1)) {
      keyRows.set(row++, order.get(at));
    }
  }

  public int rows() {
    return rows;
  }

  /** How many input rows the shard stands for. */
  public long events() {
    return events;
  }

  /** The stored time of the first row. */
  public long firstTime() {
    return Math.max(window.start(), time.number(0));
  }

  public long lastTime() {
    return Math.max(window.start(), time.number(time.cardinality() - 1));
  }

  public Scratch scratch() {
    return scratch;
  }

  /** The listed dimensions, then the discovered ones by name. */
  public List<KeyColumn> dimensions() {
    return dimensions;
  }

  /** The stored times. A query bucket that starts before the window is stored at its start. */
  public NumberValues times() {
    NumberValues times = numbers(time);
    for (int row = 0; row < rows && times.values().get(row) < window.start(); row++) {
      times.values().set(row, window.start());
    }
    return times;
  }

  public DictionaryIds ids(KeyColumn column) {
    return column.ids(keyRows, rows);
  }

  /** A numeric dimension's values. */
  public NumberValues numbers(KeyColumn column) {
    NumberCollector numbers = new NumberCollector();
    boolean hasNull = column.hasNull();
    try (DictionaryIds ids = ids(column);
        LongArray dictionary = scratch.longs(column.cardinality())) {
      for (int id = hasNull ? 1 : 0; id < dictionary.length(); id++) {
        dictionary.set(id, column.number(id));
      }
      for (int row = 0; row < rows; row++) {
        int id = ids.ids().get(row);
        numbers.add(hasNull && id == 0, dictionary.get(id));
      }
    }
    return numbers.finish(column.dimension().type());
  }

  /**
   * From now on a sum that does not fit its column is null, and is reported with its row's number.
   * Else it is an error.
   */
  public void storeNullOnOverflow(BiConsumer<Integer, String> report) {
    onOverflow = report;
  }

  /** A numeric metric's values. Each metric can be read once. */
  public NumberValues numbers(int metric, Aggregator.OfNumber aggregator) {
    NumberCollector numbers = new NumberCollector();
    forEachState(
        metric,
        aggregator,
        (state, from, length) -> {
          try {
            numbers.add(length == 0, length == 0 ? 0 : aggregator.finish(state, from, length));
          } catch (OverflowException e) {
            if (onOverflow == null) {
              throw e;
            }
            onOverflow.accept(numbers.row, requireNonNull(e.getMessage()));
            numbers.add(true, 0);
          }
        });
    return numbers.finish(aggregator.type());
  }

  /** Gives a metric's state for each row in turn. Each metric can be read once. */
  public <E extends Exception> void forEachState(
      int metric, Aggregator aggregator, StateConsumer<E> consumer) throws E {
    Accumulator accumulator = aggregator.accumulator();
    ByteSink state = new ByteSink();
    try (ByteStrings column = states.get(metric)) {
      for (int from = 0, to; from < order.length(); from = to) {
        to = merged.nextClearBit(from + 1);
        state.clear();
        int start = 0;
        if (to == from + 1) {
          column.copyTo(order.get(from), state);
        } else {
          start = merge(column, from, to, accumulator, state);
        }
        consumer.accept(state.array(), start, state.size() - start);
      }
    }
  }

  /**
   * Gives the stored rows in order, as binary rows that each stand for one. It must come before any
   * column is read.
   */
  public void forEachRow(Schema schema, RowConsumer consumer) {
    List<Accumulator> accumulators =
        schema.metrics().stream()
            .map(metric -> Aggregators.of(metric.factory()).accumulator())
            .toList();
    ByteSink out = new ByteSink();
    ByteSink state = new ByteSink();
    for (int from = 0, to; from < order.length(); from = to) {
      to = merged.nextClearBit(from + 1);
      int row = order.get(from);
      Rows.begin(out, time.number(time.ranks().get(row)));
      for (int i = 0; i < dimensions.size(); i++) {
        writeDimension(dimensions.get(i), row, i >= schema.dimensions().size(), out);
      }
      Rows.endKey(out);
      out.writeByte(1);
      for (int i = 0; i < states.size(); i++) {
        ByteStrings column = states.get(i);
        if (to > from + 1) {
          state.clear();
          merge(column, from, to, accumulators.get(i), state);
          out.write(state);
        } else if (column.length(row) == 0) {
          Cells.writeNull(out);
        } else {
          Cells.writeHeader(out, column.length(row));
          column.copyTo(row, out);
        }
      }
      Rows.end(out);
      consumer.accept(0, out.array(), 0);
    }
  }

  private static void writeDimension(KeyColumn column, int row, boolean discovered, ByteSink out) {
    int before = out.size();
    if (discovered) {
      Cells.write(out, column.dimension().name().getBytes(UTF_8));
    }
    int value = out.size();
    column.writeCell(row, out);
    if (discovered && out.array()[value] == Cells.NULL) {
      out.resize(before);
    }
  }

  /** Leaves the merged state as a cell in a sink, and returns where its bytes start. */
  private int merge(ByteStrings column, int from, int to, Accumulator accumulator, ByteSink state) {
    accumulator.open(0);
    for (int at = from; at < to; at++) {
      column.copyTo(order.get(at), state);
      if (state.size() > 0) {
        accumulator.add(0, state.array(), 0, state.size());
      }
      state.clear();
    }
    accumulator.take(0, state);
    return Cells.start(0, Cells.header(state.array(), 0));
  }

  private final class NumberCollector {
    private final LongArray values = scratch.longs(rows);
    private final IntArray nullRows = scratch.ints(16);
    private int row;
    private int nulls;

    void add(boolean isNull, long value) {
      if (isNull) {
        nullRows.reserve(nulls + 1L);
        nullRows.set(nulls++, row);
      }
      values.set(row++, value);
    }

    NumberValues finish(ColumnType type) {
      return new NumberValues(type, values, nullRows, nulls);
    }
  }
}
