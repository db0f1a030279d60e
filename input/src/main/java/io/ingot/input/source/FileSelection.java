package io.ingot.input.source;

import io.ingot.io.storage.Location;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which of the files that a path leads to are read, and what their rows are told about them.
 *
 * @param hadoopRules whether names that start with {@code _} or {@code .} are skipped. Otherwise
 *     the rules are those of Druid's native sources, which skip empty files
 */
public record FileSelection(
    boolean hadoopRules,
    Predicate<Location> wanted,
    Function<Location, Map<String, @Nullable String>> systemFields) {
  public static FileSelection ofHadoop(Predicate<Location> wanted) {
    return new FileSelection(true, wanted, file -> Map.of());
  }
}
