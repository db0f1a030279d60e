package io.ingot.hive;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.schema.ColumnLimit;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.NumberRange;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The column types that Ingot writes, and which of its own types go into each. */
enum HiveType {
  BOOLEAN(1),
  TINYINT(8),
  SMALLINT(16),
  INT(32),
  BIGINT(64),
  FLOAT(0),
  DOUBLE(0),
  STRING(0),
  DATE(32),
  TIMESTAMP(64),
  BINARY(0),
  STRING_ARRAY(0);

  /** Of a whole number. */
  private final int bits;

  HiveType(int bits) {
    this.bits = bits;
  }

  static Optional<HiveType> named(String name) {
    return Stream.of(values())
        .filter(type -> type.toString().equalsIgnoreCase(name.replace(" ", "")))
        .findFirst();
  }

  static HiveType usualFor(ColumnType type) {
    return switch (type) {
      case LONG -> BIGINT;
      case FLOAT -> FLOAT;
      case DOUBLE -> DOUBLE;
      case COMPLEX -> BINARY;
      default -> STRING;
    };
  }

  boolean isWhole() {
    return bits > 0;
  }

  boolean takes(ColumnType type) {
    return switch (type) {
      case LONG -> isWhole();
      case FLOAT, DOUBLE -> this == DOUBLE || this == usualFor(type);
      case COMPLEX -> this == BINARY;
      default -> this == STRING || this == STRING_ARRAY || this == BOOLEAN || this == DATE;
    };
  }

  /** Hive's hash of the others has not been held to a real Hive. */
  boolean canBeHashed() {
    return this != TIMESTAMP && this != BINARY && this != STRING_ARRAY;
  }

  /** What a column of this type can hold, of the values that it {@link #takes}. */
  ColumnLimit limit(String column) {
    return new ColumnLimit(
        this + " in Hive",
        this == BOOLEAN
            ? NumberRange.BOOLEAN
            : isWhole() && this != DATE ? NumberRange.signed(bits) : NumberRange.ANY,
        this == STRING_ARRAY,
        true,
        this == BOOLEAN || this == DATE ? value -> wholeOf(value, column) : null);
  }

  /** What ORC holds for a long or a text. */
  long wholeOf(Object value, String column) {
    return value instanceof String text ? whole(text, column) : whole((Long) value, column);
  }

  /** What ORC holds for a long: a date is given in milliseconds. */
  long whole(long value, String column) {
    long stored = this == DATE ? Math.floorDiv(value, TimeUnit.DAYS.toMillis(1)) : value;
    if (this == BOOLEAN ? stored >>> 1 != 0 : stored << -bits >> -bits != stored) {
      throw cannotHold(String.valueOf(value), column);
    }
    return stored;
  }

  /** Likewise for text in a boolean or date column. */
  long whole(String text, String column) {
    if (this != DATE) {
      return switch (text.toLowerCase(Locale.ROOT)) {
        case "false", "0" -> 0;
        case "true", "1" -> 1;
        default -> throw cannotHold(text, column);
      };
    }
    try {
      return LocalDate.parse(text).toEpochDay();
    } catch (DateTimeException e) {
      throw cannotHold(text, column);
    }
  }

  private IngotException cannotHold(String value, String column) {
    return new IngotException(
        "the column "
            + Messages.quote(column)
            + " is "
            + this
            + " in Hive, and cannot hold "
            + Messages.quote(value));
  }

  @Override
  public String toString() {
    return this == STRING_ARRAY ? "array<string>" : name().toLowerCase(Locale.ROOT);
  }
}
