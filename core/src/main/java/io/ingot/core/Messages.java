package io.ingot.core;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.Throwables;
import java.util.Locale;

/** Helpers that keep messages alike. */
public final class Messages {
  private static final int QUOTED_CHARACTERS = 120;

  private Messages() {}

  /** Quotes a user's text on one line: shortened, and with no control character left in it. */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    text.codePoints()
        .limit(QUOTED_CHARACTERS)
        .forEach(
            c -> {
              if (Character.isISOControl(c) || Character.getType(c) == Character.FORMAT) {
                quoted.append(String.format(Locale.ROOT, "\\u%04x", c));
              } else {
                quoted.appendCodePoint(c);
              }
            });
    boolean cut = text.codePointCount(0, text.length()) > QUOTED_CHARACTERS;
    return quoted.append(cut ? "...\"" : "\"").toString();
  }

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** Such as "1 row" or "1,200 rows". */
  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /** The innermost message, which names the cause where the outer ones name the layers. */
  public static String cause(Throwable failure) {
    Throwable root = Throwables.getRootCause(failure);
    String message =
        root instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : root.getMessage();
    return message == null ? root.getClass().getSimpleName() : message;
  }
}
