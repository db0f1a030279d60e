package io.ingot.input.source;

import io.ingot.core.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Hadoop's path patterns: {@code * ? [a-z] [^a-z] {a,b}} and a backslash to escape. */
public final class Glob {
  private static final int MAX_ALTERNATIVES = 100_000;
  private static final int MAX_BRACES = 100;

  private Glob() {}

  /** Splits a comma-joined list and expands its braces. Throws IllegalArgumentException. */
  public static List<String> expand(String patterns) {
    List<String> expanded = new ArrayList<>();
    for (String pattern : splitAtCommas(patterns)) {
      if (!pattern.isBlank()) {
        expandBraces(pattern.strip(), 0, expanded);
      }
    }
    return expanded;
  }

  private static List<String> splitAtCommas(String text) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    for (int at = find(text, ',', 0); at >= 0; at = find(text, ',', start)) {
      parts.add(text.substring(start, at));
      start = at + 1;
    }
    parts.add(text.substring(start));
    return parts;
  }

  /** The next such character that is neither escaped nor inside braces, or -1. */
  private static int find(String text, char wanted, int from) {
    int depth = 0;
    for (int at = from; at < text.length(); at++) {
      char c = text.charAt(at);
      if (c == wanted && depth == 0) {
        return at;
      }
      at += c == '\\' ? 1 : 0;
      depth += c == '{' ? 1 : c == '}' && depth > 0 ? -1 : 0;
    }
    return -1;
  }

  private static void expandBraces(String pattern, int depth, List<String> into) {
    if (into.size() >= MAX_ALTERNATIVES || depth > MAX_BRACES) {
      throw new IllegalArgumentException(
          "it has more than "
              + Messages.number(MAX_ALTERNATIVES)
              + " alternatives or "
              + MAX_BRACES
              + " braces");
    }
    int open = find(pattern, '{', 0);
    if (open < 0) {
      into.add(pattern);
      return;
    }
    int close = find(pattern, '}', open + 1);
    if (close < 0) {
      throw new IllegalArgumentException(
          "a brace in " + Messages.quote(pattern) + " is not closed");
    }
    for (String alternative : splitAtCommas(pattern.substring(open + 1, close))) {
      expandBraces(
          pattern.substring(0, open) + alternative + pattern.substring(close + 1), depth + 1, into);
    }
  }

  /** The one name that a part of a path stands for, or null if it has wildcards. */
  static @Nullable String literal(String part) {
    return part.replaceAll("\\\\.", "").matches("[^*?\\[]*")
        ? part.replaceAll("\\\\(.)", "$1")
        : null;
  }

  /** Compiles a part of a path. Throws IllegalArgumentException. */
  static Pattern compile(String part) {
    StringBuilder regex = new StringBuilder();
    boolean inSet = false;
    for (int at = 0; at < part.length(); at++) {
      char c = part.charAt(at);
      if (c == '\\' && at + 1 < part.length()) {
        regex.append(Pattern.quote(String.valueOf(part.charAt(++at))));
      } else if (!inSet && (c == '*' || c == '?')) {
        regex.append(c == '*' ? ".*" : ".");
      } else if (c == (inSet ? ']' : '[')) {
        inSet = !inSet;
        regex.append(c);
      } else if (inSet && (c == '^' || c == '!') && part.charAt(at - 1) == '[') {
        regex.append('^');
      } else {
        regex
            .append(c < 128 && !Character.isLetterOrDigit(c) && !(inSet && c == '-') ? "\\" : "")
            .append(c);
      }
    }
    return Pattern.compile(regex.toString(), Pattern.DOTALL);
  }

  /** The pattern that matches one path alone. */
  public static String escape(String path) {
    return path.replaceAll("[\\\\*?\\[]", "\\\\$0");
  }
}
