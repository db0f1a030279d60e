package io.ingot.core.column;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ingot.core.aggregate.Aggregator;
import io.ingot.core.aggregate.Aggregators;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Cells;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Schema;
import io.ingot.core.scratch.ByteStrings;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One column of a {@link SortedShard} that can be read in any order, for targets that sort rows
 * their own way.
 */
public final class ShardColumn {
  private final ColumnType type;
  private final @Nullable NumberValues numbers;
  private final BitSet nulls = new BitSet();
  private final @Nullable KeyColumn dictionary;
  private final @Nullable DictionaryIds ids;
  private final @Nullable ByteStrings sketches;
  private final ByteSink buffer = new ByteSink();

  private ShardColumn(
      ColumnType type,
      @Nullable NumberValues numbers,
      @Nullable KeyColumn dictionary,
      @Nullable DictionaryIds ids,
      @Nullable ByteStrings sketches) {
    this.type = type;
    this.numbers = numbers;
    this.dictionary = dictionary;
    this.ids = ids;
    this.sketches = sketches;
    for (int i = 0; numbers != null && i < numbers.nulls(); i++) {
      nulls.set(numbers.nullRows().get(i));
    }
  }

  /**
   * The time, the dimensions and the metrics, by name. The shard's columns can be read only once.
   */
  public static Map<String, ShardColumn> of(Schema schema, SortedShard rows) {
    Map<String, ShardColumn> columns = new LinkedHashMap<>();
    columns.put(Schema.TIME_COLUMN, of(rows.times()));
    for (KeyColumn column : rows.dimensions()) {
      columns.put(
          column.dimension().name(),
          column.dimension().type() == ColumnType.STRING
              ? new ShardColumn(ColumnType.STRING, null, column, rows.ids(column), null)
              : of(rows.numbers(column)));
    }
    for (int i = 0; i < schema.metrics().size(); i++) {
      Aggregator aggregator = Aggregators.of(schema.metrics().get(i).factory());
      columns.put(
          schema.metrics().get(i).name(),
          aggregator instanceof Aggregator.OfNumber number
              ? of(rows.numbers(i, number))
              : of(rows, i, (Aggregator.OfSketch) aggregator));
    }
    return columns;
  }

  private static ShardColumn of(NumberValues numbers) {
    return new ShardColumn(numbers.type(), numbers, null, null, null);
  }

  private static ShardColumn of(SortedShard rows, int metric, Aggregator.OfSketch aggregator) {
    ByteStrings sketches = new ByteStrings(rows.scratch());
    ByteSink sketch = new ByteSink();
    rows.forEachState(
        metric,
        aggregator,
        (state, from, length) -> {
          sketch.clear();
          aggregator.finish(state, from, length, sketch);
          sketches.add(sketch.array(), 0, sketch.size());
        });
    return new ShardColumn(ColumnType.COMPLEX, null, null, null, sketches);
  }

  /**
   * The rows in a total order: by some keys, and then by every column, so that the same rows always
   * come alike. They are sorted by their keys already, so with rollup a stable sort is enough.
   */
  public static int[] order(
      Schema schema, Map<String, ShardColumn> columns, int rows, List<IntComparator> keys) {
    int[] order = IntStream.range(0, rows).toArray();
    IntComparator[] all =
        Stream.concat(
                keys.stream(),
                schema.rollup()
                    ? Stream.empty()
                    : columns.values().stream().map(column -> (IntComparator) column::compare))
            .toArray(IntComparator[]::new);
    if (all.length > 0) {
      IntArrays.mergeSort(
          order,
          (left, right) -> {
            int sign = 0;
            for (int i = 0; sign == 0 && i < all.length; i++) {
              sign = all[i].compare(left, right);
            }
            return sign;
          });
    }
    return order;
  }

  public ColumnType type() {
    return type;
  }

  public boolean isNull(int row) {
    return ids != null
        ? count(row) == 1 && isNullEntry(entry(row, 0))
        : sketches != null ? sketches.length(row) == 0 : nulls.get(row);
  }

  /** A long, or the bits of a double. */
  public long bits(int row) {
    return requireNonNull(numbers).values().get(row);
  }

  /** How many values a row of text has. Null is one. */
  public int count(int row) {
    return requireNonNull(ids).start(row + 1) - ids.start(row);
  }

  /**
   * The dictionary entry of one of a row's values. Entries are in Java's order of text, after null.
   */
  public int entry(int row, int index) {
    return requireNonNull(ids).ids().get(ids.start(row) + index);
  }

  public int entries() {
    return requireNonNull(dictionary).cardinality();
  }

  public boolean isNullEntry(int entry) {
    return entry == 0 && requireNonNull(dictionary).hasNull();
  }

  public boolean hasLists() {
    return dictionary != null && dictionary.hasLists();
  }

  /** Lends an entry's UTF-8, or a row's sketch, until the next call. */
  public ByteSink bytes(int entryOrRow) {
    buffer.clear();
    if (dictionary == null) {
      requireNonNull(sketches).copyTo(entryOrRow, buffer);
    } else if (!isNullEntry(entryOrRow)) {
      dictionary.copyValue(entryOrRow, buffer);
    }
    return buffer;
  }

  public @Nullable String text(int entry) {
    return isNullEntry(entry) ? null : new String(bytes(entry).array(), 0, buffer.size(), UTF_8);
  }

  /** Null, a Long, a Float, a Double, a sketch's bytes, or the first of a row's texts. */
  public @Nullable Object value(int row) {
    return isNull(row)
        ? null
        : switch (type) {
          case LONG -> Long.valueOf(bits(row));
          case FLOAT -> Float.valueOf((float) Double.longBitsToDouble(bits(row)));
          case DOUBLE -> Double.valueOf(Double.longBitsToDouble(bits(row)));
          case STRING -> text(entry(row, 0));
          default -> bytes(row).toByteArray();
        };
  }

  /** Null first, numbers as numbers, and text as Java sorts it. */
  public int compare(int left, int right) {
    if (ids != null) {
      int sign = 0;
      for (int i = 0; sign == 0 && i < Math.min(count(left), count(right)); i++) {
        sign = Integer.compare(entry(left, i), entry(right, i));
      }
      return sign != 0 ? sign : Integer.compare(count(left), count(right));
    } else if (isNull(left) || isNull(right)) {
      return Boolean.compare(isNull(right), isNull(left));
    }
    return sketches != null
        ? Arrays.compare(bytes(left).toByteArray(), bytes(right).toByteArray())
        : type == ColumnType.LONG
            ? Long.compare(bits(left), bits(right))
            : Long.compare(Cells.sortable(bits(left)), Cells.sortable(bits(right)));
  }

  /** Orders rows of one text each by another order of the dictionary's entries. */
  public IntComparator byEntries(IntComparator entries) {
    int[] sorted = IntStream.range(0, entries()).toArray();
    IntArrays.mergeSort(sorted, entries);
    int[] ranks = new int[sorted.length];
    for (int i = 1; i < sorted.length; i++) {
      ranks[sorted[i]] = entries.compare(sorted[i - 1], sorted[i]) == 0 ? ranks[sorted[i - 1]] : i;
    }
    return (left, right) -> Integer.compare(ranks[entry(left, 0)], ranks[entry(right, 0)]);
  }
}
