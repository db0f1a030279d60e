package io.ingot.spec;

import io.ingot.core.Messages;
import io.ingot.core.Nearest;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.spec.SpecNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Reads the types of a list of dimensions as Druid does: any name that it does not know is text.
 */
final class DimensionTypes {
  static final String SPATIAL = "spatial";

  private static final Map<String, ColumnType> KNOWN =
      Map.ofEntries(
          Map.entry("string", ColumnType.STRING),
          Map.entry("long", ColumnType.LONG),
          Map.entry("float", ColumnType.FLOAT),
          Map.entry("double", ColumnType.DOUBLE),
          Map.entry("auto", ColumnType.AUTO),
          Map.entry("json", ColumnType.AUTO),
          Map.entry(SPATIAL, ColumnType.STRING));
  private static final Set<String> MEANT_AS_TEXT = Set.of("string", "varchar", "char", "text");
  private static final int MAX_NAMED = 5;

  private final List<String> surprises = new ArrayList<>();

  ColumnType of(String dimension, String type) {
    ColumnType known = KNOWN.get(type);
    String lowerCase = type.toLowerCase(Locale.ROOT);
    if (known == null && !MEANT_AS_TEXT.contains(lowerCase)) {
      surprises.add(Messages.quote(dimension) + " has " + Messages.quote(type) + hint(lowerCase));
    }
    return known == null ? ColumnType.STRING : known;
  }

  private static String hint(String type) {
    String meant =
        type.matches("(tiny|small|big)?int(eger|\\d*)")
            ? "long"
            : type.matches("real|decimal|numeric|number") ? "double" : type;
    return KNOWN.containsKey(meant)
        ? ", where " + Messages.quote(meant) + " was probably meant"
        : Nearest.hint("type", type, KNOWN.keySet());
  }

  /** Warns once of all the dimensions that are text and were probably not meant to be. */
  void warn(SpecNode list) {
    if (!surprises.isEmpty()) {
      list.warn(
          "has types that are stored as text, as Druid knows only its own in lower case: "
              + String.join("; ", surprises.subList(0, Math.min(MAX_NAMED, surprises.size())))
              + (surprises.size() > MAX_NAMED
                  ? "; and " + (surprises.size() - MAX_NAMED) + " more"
                  : ""));
    }
  }
}
