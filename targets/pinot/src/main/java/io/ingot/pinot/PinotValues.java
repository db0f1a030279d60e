package io.ingot.pinot;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.schema.ColumnType;
import java.io.Serializable;
import java.util.EnumSet;
import java.util.List;
import org.apache.pinot.spi.data.DateTimeFieldSpec;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.jspecify.annotations.Nullable;

/** Turns values into the exact Java types that Pinot stores for one column. */
record PinotValues(FieldSpec field) implements Serializable {
  /** A fraction never goes into a whole type, where it would be cut off. */
  static boolean fits(ColumnType type, FieldSpec field) {
    DataType stored = field.getDataType().getStoredType();
    return switch (type) {
      case COMPLEX -> stored == DataType.BYTES && field.isSingleValueField();
      case FLOAT, DOUBLE ->
          EnumSet.of(DataType.FLOAT, DataType.DOUBLE, DataType.BIG_DECIMAL, DataType.STRING)
              .contains(stored);
      case LONG -> stored.isNumeric() || stored == DataType.STRING;
      default -> stored.isNumeric() || stored == DataType.STRING || stored == DataType.BYTES;
    };
  }

  /** Null becomes the column's default. */
  Object single(@Nullable Object value) {
    if (value == null) {
      return field.getDefaultNullValue();
    } else if (value instanceof List) {
      throw severalValues();
    }
    DataType stored = field.getDataType().getStoredType();
    try {
      if (stored == DataType.STRING) {
        // Pinot pads its dictionaries with this character, and so ends text there too.
        String text = value.toString();
        return text.indexOf('\0') < 0 ? text : text.substring(0, text.indexOf('\0'));
      }
      return value instanceof byte[]
              || (value instanceof Long && stored == DataType.LONG)
              || (value instanceof Double && stored == DataType.DOUBLE)
          ? value
          : field.getDataType().convert(value.toString());
    } catch (IllegalArgumentException e) {
      throw cannotHold(value);
    }
  }

  IngotException cannotHold(Object value) {
    return new IngotException(
        "the column "
            + Messages.quote(field.getName())
            + " is "
            + field.getDataType()
            + " in Pinot, and cannot hold "
            + Messages.quote(value.toString()));
  }

  /** A row's time, in the column's format. */
  Object time(long millis) {
    return single(
        field.getDataType() == DataType.TIMESTAMP
            ? (Object) millis
            : ((DateTimeFieldSpec) field).getFormatSpec().fromMillisToFormat(millis));
  }

  IngotException severalValues() {
    return new IngotException(
        "the column "
            + Messages.quote(field.getName())
            + " has a row with several values; give it \"singleValueField\": false in Pinot's schema");
  }
}
