package io.ingot.input.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.Messages;
import io.ingot.core.field.BadValueException;

/** How much of one record is held in memory, or shown in a reject. */
public final class RowLimits {
  /** The most values that a row's lists and objects may hold, as each costs an object in memory. */
  public static final int MAX_NESTED_VALUES = 1_000_000;

  private static final int MAX_SHOWN_BYTES = 64 << 10;

  private RowLimits() {}

  public static BadValueException tooManyValues() {
    return new BadValueException(
        "the row's lists and objects hold more than the limit of "
            + Messages.count(MAX_NESTED_VALUES, "value"));
  }

  /** A record's text, shortened if it is very long. */
  public static String excerpt(byte[] bytes, int from, int to) {
    return new String(bytes, from, Math.min(to - from, MAX_SHOWN_BYTES), UTF_8);
  }
}
