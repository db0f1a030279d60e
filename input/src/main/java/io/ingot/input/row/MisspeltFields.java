package io.ingot.input.row;

import io.ingot.core.audit.Spelling;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Watches for input fields that the spec reads in another case, or without their spaces. */
final class MisspeltFields {
  private static final int MAX_WATCHED = 100;

  private final List<Pair> pairs = new ArrayList<>();

  private record Pair(Field wanted, Field found) {
    boolean isInRow() {
      return wanted.isNull() && !found.isNull();
    }
  }

  MisspeltFields(InputFields fields, Set<String> wanted) {
    Map<String, String> byLooseForm = new HashMap<>();
    wanted.forEach(name -> byLooseForm.put(Spelling.looseForm(name), name));
    fields.onNewName(
        name -> {
          String meant = byLooseForm.get(Spelling.looseForm(name));
          Field field = meant == null || wanted.contains(name) ? null : fields.existing(meant);
          if (field != null && pairs.size() < MAX_WATCHED) {
            pairs.add(new Pair(field, fields.field(name)));
          }
        });
  }

  /** The error of a record that has a field only in the other spelling, or null. */
  @Nullable BadValueException inRow() {
    for (int i = 0; i < pairs.size(); i++) {
      Pair pair = pairs.get(i);
      if (!pair.wanted.isNull() && !pair.found.isNull()) {
        pairs.remove(i--); // a record with both shows that they are two fields
      } else if (pair.isInRow()) {
        return new BadValueException(
            Spelling.complaint("the row lacks", pair.wanted.name(), pair.found.name()));
      }
    }
    return null;
  }

  boolean isInRow(Field wanted) {
    return pairs.stream().anyMatch(pair -> pair.wanted.equals(wanted) && pair.isInRow());
  }
}
