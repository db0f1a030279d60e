package io.ingot.core.audit;

import com.google.common.base.CharMatcher;
import io.ingot.core.Messages;
import java.util.Locale;

/** Finds field names that differ only in case, or in the spaces around them. */
public final class Spelling {
  public static final String ADVICE =
      "Names must match exactly: write the input's name in the spec, or rename the field with a transform.";

  private static final CharMatcher BLANK =
      CharMatcher.whitespace().or(CharMatcher.anyOf("\ufeff\u200b"));

  private Spelling() {}

  /** The form that such names share. */
  public static String looseForm(String name) {
    return BLANK.trimFrom(name).toLowerCase(Locale.ROOT);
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
