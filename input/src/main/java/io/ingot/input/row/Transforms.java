package io.ingot.input.row;

import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Expression;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.field.Fields;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.TimestampReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.druid.math.expr.Expr;
import org.jspecify.annotations.Nullable;

/**
 * A {@code transformSpec}. Transforms read the input row, never each other, and hide input fields
 * of their own name. Only those that something reads are computed, and most only for rows that
 * stay.
 */
final class Transforms {
  private final RowSpec spec;
  private final Consumer<String> warnings;
  private final FieldRow input;
  private final FieldRow output = new FieldRow(this::field);
  private final Map<String, Expression> byName = new HashMap<>();
  private final @Nullable Expression time;
  private final FieldRow.@Nullable Condition filter;
  private final List<Expression> forFilter;
  private final List<Field> inputs = new ArrayList<>();
  private final List<Field> filterInputs;
  private final List<Expression> others = new ArrayList<>();

  Transforms(RowSpec spec, Fields fields, Consumer<String> warnings) {
    this.spec = spec;
    this.warnings = warnings;
    input =
        new FieldRow(
            name -> {
              Field field = fields.field(name);
              inputs.add(field);
              return field;
            });
    String timeSource = spec.transforms().get(Schema.TIME_COLUMN);
    time =
        timeSource == null
            ? null
            : Expression.ofNumber(Schema.TIME_COLUMN, spec.lookups().expression(timeSource), input);
    inputs.clear();
    filter = spec.filter() == null ? null : output.condition(spec.lookups().filter(spec.filter()));
    forFilter = List.copyOf(others);
    others.clear();
    filterInputs = List.copyOf(inputs);
  }

  /** The row as dimensions and metrics see it. */
  FieldRow row() {
    return output;
  }

  private Field field(String name) {
    String source = spec.transforms().get(name);
    if (source == null) {
      return input.field(name);
    }
    Expression expression = byName.get(name);
    if (expression == null) {
      Expr parsed = spec.lookups().expression(source);
      expression =
          NumericInputs.of(spec.schema()).contains(name)
              ? Expression.ofNumber(name, parsed, input)
              : Expression.of(name, parsed, input, warnings);
      byName.put(name, expression);
      others.add(expression);
    }
    return expression.result();
  }

  /** Reads the input row's timestamp, and returns the time to store. */
  long time(TimestampReader reader, Field timestamp) throws BadValueException {
    long stored = time == null ? reader.read(timestamp) : reader.readUnchecked(timestamp);
    input.setTime(stored);
    if (time != null) {
      time.evaluate();
      if (time.result().isNull()) {
        throw new BadValueException("the transform of __time gives null");
      }
      stored = reader.checkTransformed(timestamp, time.result());
    }
    output.setTime(stored);
    return stored;
  }

  boolean filterReadsAny(Predicate<Field> test) {
    return filterInputs.stream().anyMatch(test);
  }

  boolean passesFilter() throws BadValueException {
    if (filter == null) {
      return true;
    }
    for (Expression expression : forFilter) {
      expression.evaluate();
    }
    return filter.holds();
  }

  /**
   * Computes the remaining transforms. One that fails gives null, and the first error is returned.
   */
  @Nullable BadValueException computeRest() {
    BadValueException first = null;
    for (int i = 0; i < others.size(); i++) {
      try {
        others.get(i).evaluate();
      } catch (BadValueException e) {
        others.get(i).result().setNull();
        first = BadValueException.graver(first, e);
      }
    }
    return first;
  }
}
