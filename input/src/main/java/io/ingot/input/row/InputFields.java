package io.ingot.input.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.audit.InputStats;
import io.ingot.core.audit.Spelling;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.row.DiscoveredNames;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of an input record that anything reads. A parser skips the others. */
public final class InputFields implements RecordFields {
  private final Map<String, Field> byName = new HashMap<>();
  private final Set<String> seen = new LinkedHashSet<>();
  private final Set<String> wanted = new HashSet<>();
  private final Map<Field, BadValueException> flaws = new LinkedHashMap<>();
  private Field[] all = {};
  private Set<String> expected = Set.of();
  private Object file = "";
  private String advice = "";
  private int discovered;
  private String lastDiscovered = "";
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
    onNewName = onNewName.andThen(listener);
  }

  @Override
  public void discover(Predicate<String> wanted, BiConsumer<String, Field> listener) {
    onNewName(
        name -> {
          if (!wanted.test(name)) {
            return;
          } else if (discovered < DiscoveredNames.MAX_IN_STREAM) {
            discovered++;
            listener.accept(name, field(name));
          }
          lastDiscovered = name;
        });
  }

  /** How many names discovery has taken. It takes no more than a stream has room for. */
  int discovered() {
    return discovered;
  }

  String lastDiscovered() {
    return lastDiscovered;
  }

  /** What is wrong with a field's value in the current record, if a parser has spoiled it. */
  @Nullable BadValueException flawOf(Field field) {
    return flaws.get(field);
  }

  @Nullable Field existing(String name) {
    return byName.get(name);
  }

  public boolean isWanted(String name) {
    return wanted.contains(name);
  }

  /** The values that are not null, by name. */
  Map<String, Object> values() {
    Map<String, Object> values = new LinkedHashMap<>();
    Stream.of(all)
        .filter(field -> !field.isNull())
        .forEach(field -> values.put(field.name(), requireNonNull(field.toObject())));
    return values;
  }

  /** The current record as far as it was read, for a format that has no text of its own. */
  public String describe() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    values()
        .forEach(
            (name, value) ->
                json.put(
                    name,
                    value instanceof byte[] bytes
                        ? Base64.getEncoder().encodeToString(bytes)
                        : value.toString()));
    byte[] text = json.toString().getBytes(UTF_8);
    return RowLimits.excerpt(text, 0, text.length);
  }

  /** Says which fields the spec expects among the next file's own columns. */
  void expect(Set<String> names, Object inFile) {
    expected = names;
    file = inFile;
  }

  /** Fails if a file's header or schema has an expected field only in another spelling. */
  public void checkColumns(List<String> columns) {
    List<String> present = columns.stream().map(Spelling::withoutMark).toList();
    List<String> lacking =
        expected.stream()
            .filter(
                name -> byName.containsKey(name) && !present.contains(Spelling.withoutMark(name)))
            .sorted()
            .toList();
    Spelling.check(
        file + " lacks",
        lacking,
        columns.stream().filter(name -> !expected.contains(name)).toList());
  }

  /** Sets what an error about a field that no row has ends with. */
  public void adviseOnMissing(String text) {
    advice = text;
  }

  String advice() {
    return advice;
  }

  /** A parser has met a name. Returns the field to fill, or null if nothing reads it. */
  public @Nullable Field offer(String name) {
    if (!seen.contains(name)) {
      onNewName.accept(name);
      see(name);
    }
    return byName.get(name);
  }

  void see(String name) {
    if (seen.size() < InputStats.MAX_FIELD_NAMES || wanted.contains(name)) {
      seen.add(name);
    }
  }

  Set<String> seen() {
    return Collections.unmodifiableSet(seen);
  }

  public Set<String> wanted() {
    return Collections.unmodifiableSet(wanted);
  }

  /** A parser cannot use one value. The field becomes null, and its row is kept as a bad row. */
  public void spoil(Field field, BadValueException flaw) {
    field.setNull();
    flaws.putIfAbsent(field, flaw);
  }

  /** What is wrong with the current record's first spoiled value, if it has one. */
  public @Nullable BadValueException firstFlaw() {
    return flaws.isEmpty() ? null : flaws.values().iterator().next();
  }

  public void clear() {
    if (!flaws.isEmpty()) {
      flaws.clear();
    }
    for (Field field : all) {
      field.setNull();
    }
  }
}
