package io.ingot.job.parse;

import io.ingot.core.audit.Tally;
import io.ingot.core.field.Field;
import io.ingot.core.field.Fields;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The fields of an input record that anything reads. A parser skips the others. */
final class InputFields implements Fields {
  private final Map<String, Field> byName = new HashMap<>();
  private final Set<String> seen = new LinkedHashSet<>();
  private final Set<String> wanted = new HashSet<>();
  private Field[] all = {};
  private Consumer<String> onNewName = name -> {};

  @Override
  public Field field(String name) {
    Field field = byName.get(name);
    if (field == null) {
      field = new Field(name);
      byName.put(name, field);
      all = Arrays.copyOf(all, all.length + 1);
      all[all.length - 1] = field;
      want(name);
    }
    return field;
  }

  /** Notes that the spec expects some row to have this name. */
  void want(String name) {
    wanted.add(name);
  }

  /** The listener may ask for the field, and then gets its value from that same record on. */
  void onNewName(Consumer<String> listener) {
    onNewName = listener;
  }

  /** A parser has met a name. Returns the field to fill, or null if nothing reads it. */
  @Nullable Field offer(String name) {
    if (!seen.contains(name)) {
      onNewName.accept(name);
      see(name);
    }
    return byName.get(name);
  }

  void see(String name) {
    if (seen.size() < Tally.MOST_FIELD_NAMES || wanted.contains(name)) {
      seen.add(name);
    }
  }

  Set<String> seen() {
    return Collections.unmodifiableSet(seen);
  }

  Set<String> wanted() {
    return Collections.unmodifiableSet(wanted);
  }

  void clear() {
    for (Field field : all) {
      field.setNull();
    }
  }
}
