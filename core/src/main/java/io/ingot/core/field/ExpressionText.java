package io.ingot.core.field;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts text into Druid's expressions so that it stays text. */
public final class ExpressionText {
  private static final Pattern SPECIAL = Pattern.compile("['\"\\\\\\p{Cntrl}]");

  private ExpressionText() {}

  /** The text as it is written between quotes of either kind. */
  public static String escape(String text) {
    return SPECIAL
        .matcher(text)
        .replaceAll(
            found -> Matcher.quoteReplacement("\\u%04x".formatted((int) found.group().charAt(0))));
  }

  /** Whether the start of an expression stops inside a quoted text or name. */
  public static boolean endsInQuotes(String start) {
    char open = 0;
    for (int at = 0; at < start.length(); at++) {
      char next = start.charAt(at);
      if (next == '\\') {
        at++;
      } else if (next == open) {
        open = 0;
      } else if (open == 0 && (next == '\'' || next == '"')) {
        open = next;
      }
    }
    return open != 0;
  }
}
