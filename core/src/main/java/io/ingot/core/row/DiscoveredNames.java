package io.ingot.core.row;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The discovered dimensions that one parser has stored values in. Their number is bounded, because
 * each becomes a column of a segment. Rows that bring very many new names may use only half of the
 * room, so that they leave the rest to ordinary rows.
 */
public final class DiscoveredNames {
  /** The most dimensions that a batch discovers. Past it, the input has data for field names. */
  public static final int MAX_NAMES = 5_000;

  /** What a stream has room for, as it must go on after records that a batch would refuse. */
  public static final int MAX_IN_STREAM = 2 * MAX_NAMES;

  private static final int MANY_FOR_ONE_ROW = 1_000;

  private final Set<String> names = new HashSet<>();

  /** Takes all of one row's names, or none of them. */
  boolean admit(List<String> ofRow) {
    long fresh = ofRow.stream().filter(name -> !names.contains(name)).count();
    int room = fresh < MANY_FOR_ONE_ROW ? MAX_IN_STREAM : MAX_NAMES;
    if (fresh > 0 && names.size() + fresh > room) {
      return false;
    }
    names.addAll(ofRow);
    return true;
  }

  /** Whether there are so many names that a stream should start afresh with its next window. */
  public boolean isCrowded() {
    return names.size() > MANY_FOR_ONE_ROW;
  }
}
