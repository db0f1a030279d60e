package io.ingot.core.audit;

import com.google.common.base.CharMatcher;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Finds field names that differ only in case, or in the spaces around them. */
public final class Spelling {
  private static final CharMatcher BLANK =
      CharMatcher.whitespace().or(CharMatcher.anyOf("\ufeff\u200b"));

  private Spelling() {}

  /** The form that such names share. */
  public static String looseForm(String name) {
    return BLANK.trimFrom(name).toLowerCase(Locale.ROOT);
  }

  /** Druid takes a file's byte-order mark, and then any quotes, for part of its first name. */
  public static String withoutMark(String name) {
    return name.replaceFirst("(?s)^\ufeff(?:\"(.*)\"$)?", "$1");
  }

  /** Fails if a name that the input lacks is among those that it has, in another spelling. */
  public static void check(String subject, List<String> lacking, List<String> unused) {
    Map<String, String> byLooseForm = new HashMap<>();
    unused.forEach(name -> byLooseForm.putIfAbsent(looseForm(name), name));
    StringBuilder message = new StringBuilder();
    for (String wanted : lacking) {
      String found = byLooseForm.get(looseForm(wanted));
      if (found != null) {
        message.append(complaint(subject, wanted, found)).append("\n  ");
      }
    }
    if (!message.isEmpty()) {
      throw new IngotException(
          message
              + "Names must match exactly: write the input's name in the spec, or rename the field with a transform.");
    }
  }

  /** The subject says what lacks the field, such as "no row has". */
  public static String complaint(String subject, String wanted, String found) {
    return subject
        + " the field "
        + Messages.quote(wanted)
        + ", but the input has "
        + Messages.quote(found);
  }
}
