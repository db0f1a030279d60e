package io.ingot.core.partition;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.bytes.Cells;
import io.ingot.core.row.KeyValues;
import io.ingot.core.row.Rows;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the partition dimensions in binary rows, whether they are listed, discovered or the time.
 */
public final class PartitionCells {
  /** The place of a discovered dimension that a row does not have. */
  public static final int ABSENT = -1;

  private static final int TIME = -2;

  private final int[] listedIndex;
  private final byte[][] nameBytes;
  private final ColumnType[] types;
  private final int[] listedCells;
  private int firstDiscovered;

  public PartitionCells(Schema schema, List<String> names) {
    listedIndex =
        names.stream()
            .mapToInt(name -> name.equals(Schema.TIME_COLUMN) ? TIME : schema.indexOf(name))
            .toArray();
    nameBytes = names.stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
    types =
        names.stream()
            .map(
                name ->
                    name.equals(Schema.TIME_COLUMN)
                        ? ColumnType.LONG
                        : schema.dimension(name).type())
            .toArray(ColumnType[]::new);
    listedCells = new int[schema.dimensions().size()];
  }

  public int size() {
    return types.length;
  }

  public ColumnType type(int dimension) {
    return types[dimension];
  }

  /** Moves to a row. */
  public void seek(byte[] bytes, int row) {
    int at = Rows.firstDimension(row);
    for (int i = 0; i < listedCells.length; i++) {
      listedCells[i] = at;
      at = Cells.skip(bytes, at);
    }
    firstDiscovered = at;
  }

  /** Where the current row's discovered dimensions start. */
  public int firstDiscovered() {
    return firstDiscovered;
  }

  /** The place of a dimension's cell in the current row, or {@link #ABSENT}. */
  public int cell(int dimension, byte[] bytes, int row) {
    if (listedIndex[dimension] >= 0) {
      return listedCells[listedIndex[dimension]];
    } else if (listedIndex[dimension] == TIME) {
      return Rows.keyStart(row);
    }
    byte[] name = nameBytes[dimension];
    for (int at = firstDiscovered; at < Rows.keyEnd(bytes, row); ) {
      int value = Cells.skip(bytes, at);
      if (Arrays.equals(
          bytes, Cells.start(at, Cells.header(bytes, at)), value, name, 0, name.length)) {
        return value;
      }
      at = Cells.skip(bytes, value);
    }
    return ABSENT;
  }

  /** A row's range key. A list counts as one text, which only serves to spread the rows. */
  RangeKey rangeKey(byte[] bytes, int row) {
    seek(bytes, row);
    List<@Nullable String> values = new ArrayList<>(types.length);
    for (int i = 0; i < types.length; i++) {
      int cell = cell(i, bytes, row);
      Object value = cell == ABSENT ? null : KeyValues.at(types[i], bytes, cell);
      values.add(value == null ? null : value.toString());
    }
    return new RangeKey(values);
  }
}
