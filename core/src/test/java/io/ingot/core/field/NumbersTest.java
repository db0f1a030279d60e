package io.ingot.core.field;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NumbersTest {
  private static Field field(Object value) throws BadValueException {
    Field field = new Field("n");
    field.set(value);
    return field;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "4.0|4",
        "2.9|2",
        "-2.9|-2",
        "' 4 '|4",
        "+8|8",
        "1,000|1000",
        "-1,234,567.8|-1234567",
        "1e3|1000",
        "9223372036854775807|9223372036854775807",
        "-9223372036854775808|-9223372036854775808",
        "9007199254740993.5|9007199254740993"
      })
  void readsMetricText(String text, long expected) throws BadValueException {
    assertThat(Numbers.metricLong(field(text))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "1,5",
        "1,00",
        "0,123",
        "1.000,5",
        "12,34,567",
        "NaN",
        "Infinity",
        "1d",
        "0x10",
        "1 000",
        "-",
        ".",
        "1e999999999"
      })
  void refusesTextThatDruidWouldDistort(String text) {
    assertThatThrownBy(() -> Numbers.metricLong(field(text)))
        .hasMessageContaining("\"n\"")
        .hasMessageContaining(text);
    assertThatThrownBy(() -> Numbers.metricDouble(field(text)))
        .isInstanceOf(BadValueException.class);
  }

  @Test
  void refusesNumbersThatDoNotFit() {
    assertThatThrownBy(() -> Numbers.metricLong(field("9223372036854775808")))
        .hasMessageContaining("overflow");
    assertThatThrownBy(() -> Numbers.metricLong(field(1e19))).hasMessageContaining("overflow");
    assertThatThrownBy(() -> Numbers.dimensionLong(field(BigInteger.TWO.pow(70))))
        .hasMessageContaining("overflow");
    assertThatThrownBy(() -> Numbers.narrow(field(1e39), 1e39)).hasMessageContaining("float");
  }

  @Test
  void dimensionsTakeBooleansButNoFractionInText() throws BadValueException {
    assertThat(Numbers.dimensionLong(field(true))).isEqualTo(1);
    assertThat(Numbers.dimensionLong(field("7.0"))).isEqualTo(7);
    assertThat(Numbers.dimensionLong(field(2.9))).isEqualTo(2);
    assertThatThrownBy(() -> Numbers.dimensionLong(field("2.5")))
        .hasMessageContaining("whole number");
    assertThatThrownBy(() -> Numbers.metricLong(field(true))).hasMessageContaining("not a number");
  }

  @Property(seed = "1", tries = 20_000)
  void decimalsAreTheNearestDouble(@ForAll long seed) throws BadValueException {
    Random random = new Random(seed);
    String text =
        BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(20))
            .toPlainString();

    assertThat(Numbers.metricDouble(field(text))).isEqualTo(Double.parseDouble(text));
  }
}
