package io.ingot.core.field;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A plus that joins numeric text never feeds a numeric column. */
class ExpressionTest {
  private final Map<String, Field> fields = new HashMap<>();
  private final FieldRow row = new FieldRow(name -> fields.computeIfAbsent(name, Field::new));

  @BeforeEach
  void fill() throws BadValueException {
    row.field("a").set("1");
    row.field("b").set("2");
    row.field("cents").set("-0.5");
    row.field("day").set("20240301");
    row.field("n").set(5L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a + b",
        "a + b + a",
        "(a + b) * 2",
        "n + (cents + cents)",
        "trim(a) + nvl(b, '0')",
        "a + '1'",
        "cast(a + b, 'LONG')",
        "if(n > 0, a + b, 0)",
        "strlen(a) + round(a + b)"
      })
  void aJoinIsAMistakeInTheSpec(String source) {
    assertThatThrownBy(Expression.ofNumber("v", Lookups.NONE.expression(source), row)::evaluate)
        .isInstanceOfSatisfying(
            BadValueException.class, error -> assertThat(error.isOfSpec()).isTrue())
        .hasMessageContaining("write cast(");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "n + n|10",
        "n + a + b|8.0",
        "cast(a, 'LONG') + cast(b, 'LONG')|3",
        "concat(a, b)|12",
        "if(n < 0, a + b, 7)|7",
        "strlen(a + b) + n|7",
        "timestamp_parse(day + a + b, 'yyyyMMddHH')|1709294400000",
        "fold((x, sum) -> x + sum, [1, 2], n)|8"
      })
  void otherSumsKeepTheirValue(String source, String value) throws BadValueException {
    Expression expression = Expression.ofNumber("v", Lookups.NONE.expression(source), row);

    expression.evaluate();

    assertThat(expression.result().text()).isEqualTo(value);
  }

  @Test
  void aJoinIntoTextIsKeptWithOneWarning() throws BadValueException {
    List<String> warnings = new ArrayList<>();
    Expression expression =
        Expression.of("v", Lookups.NONE.expression("a + b"), row, warnings::add);

    expression.evaluate();
    expression.evaluate();

    assertThat(expression.result().text()).isEqualTo("12");
    assertThat(warnings).singleElement().asString().contains("concat(\"a\", \"b\")");
  }
}
