package io.ingot.core.field;

import io.ingot.core.Messages;
import io.ingot.core.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.druid.math.expr.Expr;

/** A Druid expression, bound to the current row. */
public final class Expression {
  /** Two fields joined by a plus, as Druid prints it. */
  private static final Pattern SUM_OF_FIELDS =
      Pattern.compile("\\(\"([^\"]+)\" \\+ \"([^\"]+)\"\\)");

  private final Expr expression;
  private final Expr.ObjectBinding bindings;
  private final Field result;
  private final Consumer<String> warnings;
  private final List<Field[]> addends = new ArrayList<>();

  public Expression(String name, Expr expression, FieldRow row, Consumer<String> warnings) {
    this.warnings = warnings;
    this.expression = expression;
    Set<String> inputs = expression.analyzeInputs().getRequiredBindings();
    bindings = row.bindings(inputs);
    result = new Field(name);
    SUM_OF_FIELDS
        .matcher(expression.stringify())
        .results()
        .filter(sum -> inputs.contains(sum.group(1)) && inputs.contains(sum.group(2)))
        .filter(
            sum ->
                !sum.group(1).equals(Schema.TIME_COLUMN)
                    && !sum.group(2).equals(Schema.TIME_COLUMN))
        .forEach(
            sum -> addends.add(new Field[] {row.field(sum.group(1)), row.field(sum.group(2))}));
  }

  /** The field that {@link #evaluate} sets. */
  public Field result() {
    return result;
  }

  public void evaluate() throws BadValueException {
    if (!addends.isEmpty()) {
      addends.removeIf(this::warnIfNumbersAreJoined);
    }
    try {
      result.set(expression.eval(bindings).value());
    } catch (RuntimeException e) {
      throw new BadValueException(
          "the expression of " + Messages.quote(result.name()) + " failed: " + Messages.cause(e));
    }
  }

  private boolean warnIfNumbersAreJoined(Field[] pair) {
    boolean joined = isNumericText(pair[0]) && isNumericText(pair[1]);
    if (joined) {
      warnings.accept(
          "the expression of "
              + Messages.quote(result.name())
              + " joins "
              + Messages.quote(pair[0].name())
              + " + "
              + Messages.quote(pair[1].name())
              + " as text (2 + 2 gives 22); to add them, write cast("
              + pair[0].name()
              + ", 'DOUBLE')");
    }
    return joined;
  }

  private static boolean isNumericText(Field field) {
    return field.kind() == Field.Kind.TEXT
        && !Double.isNaN(
            Numbers.plainDouble(field.bytes(), field.start(), field.start() + field.length()));
  }
}
