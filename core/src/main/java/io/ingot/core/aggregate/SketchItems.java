package io.ingot.core.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.bytes.Bytes;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import java.util.Collections;
import java.util.List;

/** The items that a field adds to a distinct count, as the bytes that DataSketches hashes. */
final class SketchItems {
  /** Takes an item. The array has slack. */
  @FunctionalInterface
  interface Output {
    void text(byte[] utf8, int from, int length);

    /** Takes the eight bytes of a long or a double. */
    default void number(long bits) {
      byte[] bytes = new byte[Long.BYTES + Bytes.SLACK];
      Bytes.putLong(bytes, 0, bits);
      text(bytes, 0, Long.BYTES);
    }
  }

  private SketchItems() {}

  /**
   * Nulls and empty text add nothing, and the elements of a list count as text.
   *
   * @param numbersAsText whether 1 and "1" are one item
   */
  static void read(Field field, boolean numbersAsText, Output output) throws BadValueException {
    if (field.kind() == Field.Kind.TEXT) {
      if (field.length() > 0) {
        output.text(field.bytes(), field.start(), field.length());
      }
    } else if (field.kind() == Field.Kind.LONG && !numbersAsText) {
      output.number(field.longValue());
    } else if (field.kind() == Field.Kind.DOUBLE && !numbersAsText) {
      output.number(Double.doubleToLongBits(field.doubleValue() + 0.0)); // -0.0 counts as 0.0
    } else if (!field.isNull()) {
      List<?> list = field.list();
      for (Object element : list == null ? Collections.singletonList(field.toObject()) : list) {
        byte[] utf8 = (element == null ? "" : field.plainText(element)).getBytes(UTF_8);
        if (utf8.length > 0) {
          output.text(Bytes.withSlack(utf8), 0, utf8.length);
        }
      }
    }
  }
}
