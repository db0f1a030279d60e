package io.ingot.core.partition;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row's values in the range dimensions, as text. Null sorts first. */
public record RangeKey(List<@Nullable String> values) implements Comparable<RangeKey> {
  private static final Comparator<@Nullable String> NULL_FIRST =
      Comparator.nullsFirst(Comparator.naturalOrder());

  @Override
  public int compareTo(RangeKey other) {
    int order = 0;
    for (int i = 0; order == 0 && i < values.size(); i++) {
      order = NULL_FIRST.compare(values.get(i), other.values.get(i));
    }
    return order;
  }
}
