package io.ingot.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.druid.math.expr.ExprMacroTable;
import org.apache.druid.math.expr.Parser;
import org.junit.jupiter.api.Test;

class SpecParametersTest {
  private static final String AWKWARD = "a\", \"b\": ['$1 \\ ${x}\n";

  private final List<String> warnings = new ArrayList<>();

  private JsonNode fill(String json, Map<String, String> values, String... intervals)
      throws JsonProcessingException {
    JsonNode spec = new ObjectMapper().readTree(json.replace('`', '"'));
    new SpecParameters(values, List.of(intervals)).applyTo(spec, warnings::add);
    return spec;
  }

  @Test
  void aValueStaysText() throws JsonProcessingException {
    JsonNode spec =
        fill("{`a`: [`<${x}>`], `t`: {`expression`: `'${x}'`}}", Map.of("x", AWKWARD, "y", ""));

    assertThat(spec.at("/a/0").textValue()).isEqualTo("<" + AWKWARD + ">");
    assertThat(
            Parser.parse(spec.at("/t/expression").textValue(), ExprMacroTable.nil(), false)
                .getLiteralValue())
        .isEqualTo(AWKWARD);
    assertThat(warnings).containsExactly("--set y: the spec has no ${y}");
    assertThatThrownBy(() -> fill("{`t`: {`expression`: `n > ${x}`}}", Map.of("x", "1 || 1")))
        .hasMessageContaining("only a number or a word");
  }

  @Test
  void aPlaceholderNeedsAValueUnlessItIsData() throws JsonProcessingException {
    assertThatThrownBy(() -> fill("{`a`: {`b`: `${day}`}}", Map.of()))
        .hasMessageStartingWith("a.b holds ${day}; fill it with --set day=VALUE");
    assertThatThrownBy(() -> fill("{`password`: `x${hunter2}`}", Map.of()))
        .hasMessageNotContaining("hunter2");
    assertThat(fill("{`a`: {`data`: `${x}`}, `b`: `${user.name} ${y}`}", Map.of("y", "${y}")))
        .hasToString("{\"a\":{\"data\":\"${x}\"},\"b\":\"${user.name} ${y}\"}");
  }

  @Test
  void intervalsReplaceThoseOfABatch() throws JsonProcessingException {
    String spec = "{`spec`: {`dataSchema`: {`granularitySpec`: {`intervals`: [`2020/2021`]}}}}";

    assertThat(fill(spec, Map.of(), "2024-03-01/P1D").findValue("intervals"))
        .hasToString("[\"2024-03-01/P1D\"]");
    assertThatThrownBy(() -> fill(spec, Map.of(), "yesterday")).hasMessageContaining("--interval");
    assertThatThrownBy(() -> fill("{`type`: `kafka`}", Map.of(), "2024/2025"))
        .hasMessageContaining("--reprocess");
  }
}
