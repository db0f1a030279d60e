package io.ingot.core.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Cells;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import java.util.ArrayList;
import java.util.List;
import org.apache.druid.segment.incremental.SpatialDimensionRowTransformer;
import org.jspecify.annotations.Nullable;

/**
 * Writes a spatial dimension's cell. As in Druid, that is the text of the dimension's own field, or
 * where that has no value, the text of its coordinates with a comma between them.
 */
record PointWriter(Field joined, List<Field> coordinates) {
  private static final String NO_POINT =
      "is not a point, which is two numbers such as \"52.5,13.3\"";

  /** Writes one cell, or nothing if it throws. */
  void write(ByteSink out) throws BadValueException {
    String own = text(joined);
    String point = own == null ? join() : own;
    if (point == null) {
      Cells.writeNull(out);
    } else if (countNumbers(point) != 2) {
      throw (own == null ? coordinates.get(0) : joined).bad(NO_POINT);
    } else {
      Cells.write(out, point.getBytes(UTF_8));
    }
  }

  /** Null if a coordinate is missing. */
  private @Nullable String join() throws BadValueException {
    List<String> texts = new ArrayList<>(2);
    for (Field coordinate : coordinates) {
      String text = text(coordinate);
      if (text == null) {
        return null;
      } else if (coordinates.size() > 1 && countNumbers(text) != 1) {
        throw coordinate.bad("is not a number, as a coordinate must be");
      }
      texts.add(text);
    }
    return texts.isEmpty() ? null : String.join(",", texts);
  }

  /** A list's elements count as coordinates. */
  private static @Nullable String text(Field field) throws BadValueException {
    if (field.isNull()) {
      return null;
    }
    List<?> list = field.list();
    List<String> texts = new ArrayList<>(2);
    for (Object element : list == null ? List.of(requireNonNull(field.toObject())) : list) {
      texts.add(element == null ? "" : field.plainText(element));
    }
    String text = String.join(",", texts);
    return text.isEmpty() ? null : text;
  }

  /** It is 0 unless all are finite floats, which is what the index holds. */
  private static int countNumbers(String text) {
    float[] numbers = SpatialDimensionRowTransformer.decode(text);
    if (numbers == null) {
      return 0;
    }
    for (float number : numbers) {
      if (!Float.isFinite(number)) {
        return 0;
      }
    }
    return numbers.length;
  }
}
