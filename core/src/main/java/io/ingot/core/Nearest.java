package io.ingot.core;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the name that a user probably meant. */
public final class Nearest {
  private static final int COMPARED_CHARACTERS = 100;

  private Nearest() {}

  /** Such as {@code ; the nearest known key is "x"}, or nothing if there is no candidate. */
  public static String hint(String what, String name, Collection<String> candidates) {
    return candidates.stream()
        .min(
            Comparator.comparingInt((String candidate) -> distance(name, candidate))
                .thenComparing(Comparator.naturalOrder()))
        .map(nearest -> "; the nearest " + what + " is " + Messages.quote(nearest))
        .orElse("");
  }

  /** Whether two names differ only in case, or by a slip of one or two characters. */
  public static boolean isNearMiss(String name, String meant) {
    return distance(name, meant) <= 2;
  }

  private static int distance(String left, String right) {
    return LevenshteinDistance.getDefaultInstance().apply(comparable(left), comparable(right));
  }

  private static String comparable(String name) {
    return name.substring(0, Math.min(name.length(), COMPARED_CHARACTERS)).toLowerCase(Locale.ROOT);
  }
}
