package io.ingot.core.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;
import io.ingot.core.field.AutoValues;
import io.ingot.core.schema.ColumnType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values in a row's key, as Java objects. */
public final class KeyValues {
  private KeyValues() {}

  /** The value of the cell at a place: null, text, a number, a list or a map. */
  public static @Nullable Object at(ColumnType type, byte[] bytes, int cell) {
    int header = Cells.header(bytes, cell);
    if (header != Cells.LIST) {
      return header == Cells.NULL
          ? null
          : of(type, bytes, Cells.start(cell, header), Cells.length(header));
    }
    List<@Nullable Object> list = new ArrayList<>();
    for (int at = Cells.start(cell + 1, Cells.header(bytes, cell + 1));
        at < Cells.skip(bytes, cell);
        at = Cells.skip(bytes, at)) {
      list.add(at(type, bytes, at));
    }
    return list;
  }

  /** The value whose bytes these are. Its text is what Druid partitions by. */
  public static Object of(ColumnType type, byte[] bytes, int from, int length) {
    if (type == ColumnType.STRING) {
      return new String(bytes, from, length, UTF_8);
    } else if (type == ColumnType.AUTO) {
      return AutoValues.read(bytes, from, length);
    }
    long number = Cells.keyNumber(Bytes.getLong(bytes, from));
    double real = Double.longBitsToDouble(Cells.sortable(number));
    return type == ColumnType.LONG
        ? (Object) number
        : type == ColumnType.FLOAT ? (Object) (float) real : (Object) real;
  }
}
