package io.ingot.input.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.field.BadValueException;
import io.ingot.input.row.InputFields;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Holds the scanner to Jackson's answers: the same values, and the same lines refused. */
class JsonScannerTest {
  private static final ObjectMapper JACKSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final List<String> READ =
      List.of("a", "", "seven77", "a_rather_long_name", "a_rather_long_nome", "é");
  private static final List<String> KEYS =
      List.of(
          "a",
          "\\u0061",
          "",
          "seven77",
          "a_rather_long_name",
          "a_rather_long_nome",
          "é",
          "skipped",
          "also\\\"skipped");
  private static final List<String> TEXT =
      List.of(
          "a",
          " ",
          "!#",
          "eight or more",
          "é",
          "中",
          "😀",
          "\\\"",
          "\\\\",
          "\\/",
          "\\b\\f\\n\\r\\t",
          "\\u00E9",
          "\\u0000",
          "\\ud83d",
          "\\ud83d\\ude00",
          "\u007f");
  private static final List<String> NUMBERS =
      List.of(
          "0",
          "-0",
          "-0.0",
          "7",
          "1.50",
          "1e3",
          "-1E-2",
          "2.5e+10",
          "0.1",
          "999999999999999999",
          "9223372036854775807",
          "9223372036854775808",
          "-9223372036854775808",
          "0.000000000000001",
          "123456789.123456789",
          "1e400");
  private static final byte[] DAMAGE = "{}[]\",:\\ \t0-.e+tnu\u0001é".getBytes(UTF_8);

  @Property(seed = "1", tries = 2_000)
  void agreesWithJackson(@ForAll long seed) {
    Random random = new Random(seed);
    InputFields fields = new InputFields();
    READ.forEach(fields::field);
    JsonScanner scanner = scanner(fields);
    // Lines share a scanner and often their keys, so that its guesses both hit and miss.
    for (int line = 0; line < 20; line++) {
      byte[] text = object(random, new Random(random.nextInt(3)), 0).getBytes(UTF_8);
      if (random.nextInt(3) == 0) {
        text[random.nextInt(text.length)] = DAMAGE[random.nextInt(DAMAGE.length)];
      }
      assertThat(scan(scanner, fields, text)).as(new String(text, UTF_8)).isEqualTo(jackson(text));
    }
  }

  @Test
  void refusesNestingPastTheLimit() {
    InputFields fields = new InputFields();
    READ.forEach(fields::field);
    IntFunction<byte[]> nested =
        depth -> ("{\"a\":" + "[".repeat(depth - 1) + "]".repeat(depth - 1) + "}").getBytes(UTF_8);

    assertThat(scan(scanner(fields), fields, nested.apply(JsonValues.MAX_DEPTH))).isNotNull();
    assertThatThrownBy(
            () -> scanner(fields).readObject(line(nested.apply(JsonValues.MAX_DEPTH + 1)), 0))
        .hasMessageContaining("500 levels");
  }

  private static byte[] line(byte[] text) {
    byte[] line = Arrays.copyOf(text, text.length + 1 + Bytes.SLACK);
    line[text.length] = '\n';
    return line;
  }

  private static List<Object> scan(JsonScanner scanner, InputFields fields, byte[] text) {
    fields.clear();
    try {
      byte[] line = line(text);
      if (JsonValues.skipSpace(line, scanner.readObject(line, JsonValues.skipSpace(line, 0)))
              != text.length
          || scanner.hasMalformedText()) {
        return null;
      }
      return READ.stream().map(name -> fields.field(name).toObject()).toList();
    } catch (BadValueException e) {
      return null;
    }
  }

  private static List<Object> jackson(byte[] text) {
    try {
      String decoded = UTF_8.newDecoder().decode(ByteBuffer.wrap(text)).toString();
      Map<?, ?> object = JACKSON.readValue(decoded, Map.class);
      return READ.stream().map(name -> widen(object.get(name))).toList();
    } catch (IOException e) {
      return null;
    }
  }

  private static JsonScanner scanner(InputFields fields) {
    return new JsonScanner(fields, new MalformedText(fields, "UTF-8"), name -> false);
  }

  /** The value as it is stored, where half of a surrogate pair is a question mark. */
  private static Object widen(Object value) {
    if (value instanceof String text) {
      return new String(text.getBytes(UTF_8), UTF_8);
    }
    if (value instanceof List<?> list) {
      return list.stream().map(JsonScannerTest::widen).toList();
    }
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> widened = new LinkedHashMap<>();
      map.forEach((key, element) -> widened.put(widen(key), widen(element)));
      return widened;
    }
    return value instanceof Integer number ? (Object) number.longValue() : value;
  }

  private static String object(Random random, Random keys, int depth) {
    return IntStream.range(0, random.nextInt(depth == 0 ? 9 : 3))
        .mapToObj(
            i ->
                space(random)
                    + '"'
                    + pick(keys, KEYS)
                    + '"'
                    + space(random)
                    + ':'
                    + value(random, depth))
        .collect(Collectors.joining(",", "{", space(random) + "}"));
  }

  private static String value(Random random, int depth) {
    return space(random)
        + switch (random.nextInt(depth < 3 ? 8 : 6)) {
          case 0 -> pick(random, List.of("null", "true", "false"));
          case 1 -> pick(random, NUMBERS);
          case 2 ->
              BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(18))
                  .toPlainString();
          case 6 -> object(random, random, depth + 1);
          case 7 ->
              IntStream.range(0, random.nextInt(4))
                  .mapToObj(i -> value(random, depth + 1))
                  .collect(Collectors.joining(",", "[", "]"));
          default ->
              IntStream.range(0, random.nextInt(5))
                  .mapToObj(i -> pick(random, TEXT))
                  .collect(Collectors.joining("", "\"", "\""));
        }
        + space(random);
  }

  private static String space(Random random) {
    return random.nextInt(8) == 0 ? pick(random, List.of(" ", "\t", "\r", "  ")) : "";
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
