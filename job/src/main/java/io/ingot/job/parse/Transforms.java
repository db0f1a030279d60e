package io.ingot.job.parse;

import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Expression;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.field.Fields;
import io.ingot.core.field.Numbers;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.TimestampReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A {@code transformSpec}. Transforms read the input row, never each other, and hide input fields
 * of their own name. Only those that something reads are computed, and most only for rows that
 * stay.
 */
final class Transforms {
  private final ReadSpec spec;
  private final Consumer<String> warnings;
  private final FieldRow input;
  private final FieldRow output = new FieldRow(this::field);
  private final Map<String, Expression> byName = new HashMap<>();
  private final @Nullable Expression time;
  private final FieldRow.@Nullable Condition filter;
  private final List<Expression> forFilter;
  private final List<Expression> others = new ArrayList<>();

  Transforms(ReadSpec spec, Fields fields, Consumer<String> warnings) {
    this.spec = spec;
    this.warnings = warnings;
    input = new FieldRow(fields);
    String timeSource = spec.transforms().get(Schema.TIME_COLUMN);
    time =
        timeSource == null
            ? null
            : new Expression(
                Schema.TIME_COLUMN, spec.lookups().expression(timeSource), input, warnings);
    filter = spec.filter() == null ? null : output.condition(spec.lookups().filter(spec.filter()));
    forFilter = List.copyOf(others);
    others.clear();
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
      expression = new Expression(name, spec.lookups().expression(source), input, warnings);
      byName.put(name, expression);
      others.add(expression);
    }
    return expression.result();
  }

  /** Takes the input row's time, and returns the time to store. */
  long time(long parsed) throws BadValueException {
    input.setTime(parsed);
    output.setTime(parsed);
    if (time != null) {
      time.evaluate();
      if (time.result().isNull()) {
        throw new BadValueException("the transform of __time gives null");
      }
      output.setTime(TimestampReader.checkYear(time.result(), Numbers.metricLong(time.result())));
    }
    return output.time();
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
        first = first == null ? e : first;
      }
    }
    return first;
  }
}
