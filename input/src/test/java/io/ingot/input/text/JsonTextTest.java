package io.ingot.input.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ingot.core.IngotException;
import io.ingot.core.audit.Reject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON as people save it. In the texts, single quotes stand for double ones. */
class JsonTextTest {
  private static final String LENIENT = ", 'featureSpec': {'ALLOW_COMMENTS': true}";

  @TempDir private Path folder;

  private TextInput input(String options, String dimensions) throws IOException {
    return new TextInput(folder, "'type': 'json'" + options, dimensions);
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[{'t':1,'d':'a'},{'t':1,'d':'b]}','x':[{'t':1}]}]",
        "\uFEFF[\r\n  {\r\n    't': 1,\r\n    'd': 'a'\r\n  },\r\n  {'t': 1,\r\n'd': 'b]}'}\r\n]\r\n",
        "[ {\n  't' : 1,\n  'd' : 'a'\n}, {\n  't' : 1,\n  'd' : 'b]}'\n} ]",
        "{\n 't': 1,\n 'd': 'a',\n 'x': [\n  {'t': 1}\n ]\n}\n{\n 't': 1,\n 'd': 'b]}'\n}",
        "{'t':1,'d':'a'}\n{\n 't': 1,\n 'd': 'b]}'\n},\n",
        "{'t':1,'d':'a'},\n{'t':1,'d':'b]}'} ,\r\n",
        "[]\n[{'t':1,'d':'a','x':'\\'\\\\'}]\n[{'t':1,'d':'b]}'},]\n"
      })
  void everyShapeGivesTheSameRows(String text) throws IOException {
    for (String options : List.of("", LENIENT)) {
      TextInput input = input(options, "'d'");
      assertThat(input.file(json(text)).rows).containsExactly("a", "b]}");
      assertThat(input.rejects).isEmpty();
      assertThat(input.inline(json(text)).rows).containsExactly("a", "b]}");
      assertThat(input.rejects).isEmpty();
      assertThat(input.record(json(text)).rows).containsExactly("a", "b]}");
      assertThat(input.rejects).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {",", ",\n  "})
  void anArrayMayBeLongerThanARow(String separator) throws IOException {
    List<String> values = IntStream.range(0, 20_000).mapToObj(Integer::toString).toList();
    String rest = "\",\"x\":\"" + "é".repeat(450) + "\"}";
    byte[] text =
        values.stream()
            .map(value -> "{\"t\":1,\"d\":\"" + value + rest)
            .collect(Collectors.joining(separator, "[", separator + "{}]"))
            .getBytes(UTF_8);
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(text);
    }
    TextInput input = input("", "'d'");

    assertThat(input.file("a", text, 1 << 20).rows).isEqualTo(values);
    assertThat(input.badLines()).containsExactly(separator.contains("\n") ? 20_001L : 1L);
    assertThat(input.file("a.gz", packed.toByteArray(), 1 << 20).rows).isEqualTo(values);
  }

  @Test
  void anArrayThatIsCutAnywhereIsNoticed() throws IOException {
    String text = json("[\n {'t': 1, 'd': 'a'},\n {\n  't': 1,\n  'd': ['b']\n }\n]");
    TextInput input = input("", "'d'");
    for (int length = 1; length < text.length(); length++) {
      String cut = text.substring(0, length);
      assertThatThrownBy(() -> input.file(cut), cut)
          .isInstanceOf(IngotException.class)
          .hasMessageContaining("cut off");
      assertThat(input.record(cut).rejects).as(cut).isNotEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"{", "{'t':", "{'t':1,", "{'t':1,'x':[", "{'cut", "[INFO] up", "[1,2]", "}", "]"})
  void aBrokenLineCostsOnlyItself(String broken) throws IOException {
    TextInput input = input("", "'d'");
    String text = json(broken + "\n{'t':1,'d':'a'}\n" + broken + "\n{'t':1,'d':'b'}\n");

    assertThat(input.file(text).rows).containsExactly("a", "b");
    assertThat(input.badLines()).containsExactly(1L, 3L);
    assertThat(input.record(text).rows).containsExactly("a", "b");
    assertThat(input.rejects).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\n  't': NaN\n }",
        "{\n  't': 'x\n }",
        "{\n  'x': [\n   {'t': 1}\n }",
        "{",
        "null"
      })
  void aBrokenElementCostsOnlyItself(String broken) throws IOException {
    TextInput input = input("", "'d'");
    input.file(json("[\n {'t': 1, 'd': 'a'},\n " + broken + ",\n {'t': 1, 'd': 'b'}\n]\n"));

    assertThat(input.rows).containsExactly("a", "b");
    assertThat(input.badLines()).containsExactly(3L);
  }

  @Test
  void aLineAboveAnArrayCostsOnlyItself() throws IOException {
    TextInput input = input("", "'d'").file(json("Export\n[\n  {'t': 1, 'd': 'a'}\n]\n"));

    assertThat(input.rows).containsExactly("a");
    assertThat(input.badLines()).containsExactly(1L);
  }

  @Test
  void damageThatHidesOtherRowsFailsTheFile() {
    assertThatThrownBy(() -> input("", "'d'").file(json("[{'t':1},{'d':'a,'t':1},{'t':1}]\n")))
        .hasMessageContainingAll("not closed", "line 1");
    String huge = json("[{'t':1},\n{'d':'" + "x".repeat(16 << 20) + "'},{'t':1}]");
    assertThatThrownBy(() -> input("", "'d'").file("in", huge.getBytes(UTF_8), 1 << 30))
        .hasMessageContainingAll("16 MB", "line 2");
  }

  @Test
  void halfAnEmojiIsAQuestionMark() throws IOException {
    String text = json("{'t':1,'d':'\\ude00 cut \\ud83d'}");
    assertThat(input("", "'d'").file(text).rows).containsExactly("? cut ?");
    assertThat(input(LENIENT, "'d'").file(text).rows).containsExactly("? cut ?");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", LENIENT})
  void aMalformedByteSpoilsOnlyAValueThatIsUsed(String options) throws IOException {
    TextInput input =
        input(
            options
                + ", 'flattenSpec': {'fields': [{'type': 'path', 'name': 'p', 'expr': '$.o.p'},"
                + " {'type': 'jq', 'name': 'q', 'expr': '.o.q'}]}",
            "'d', 'p', 'q', 'né'");
    String text =
        """
        {'t':1,'d':'a','x':'é','é':1,'o':{'p':'b','q':'c','é':['é']}}
        {'t':1,'d':['é'],'o':{'p':'b','q':'c'}}
        {'t':1,'d':'a','o':{'p':'\\né','q':'é'}}
        {'t':1,'né':'a'}
        """;
    input.file("in", json(text).getBytes(ISO_8859_1), 7);

    assertThat(input.rows)
        .containsExactly("a|b|c|null", "null|b|c|null", "a|null|null|null", "null|null|null|null");
    assertThat(input.badLines()).containsExactly(2L, 3L, 4L);
    assertThat(input.rejects).allMatch(Reject::kept);
    assertThat(input.rejects.get(0).reason()).contains("\"d\"", "UTF-8", "encoding");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        LENIENT,
        ", 'flattenSpec': {'fields': [{'type': 'jq', 'name': 'd', 'expr': '.d[0].x'}]}"
      })
  void aRowOfMillionsOfValuesIsRefused(String options) throws IOException {
    byte[] text = json("{'t':1,'d':[" + "{},".repeat(5_000_000) + "{}]}\n{'t':1}").getBytes(UTF_8);
    TextInput input = input(options, "'d'").file("in", text, 1 << 30);

    assertThat(input.rows).containsExactly("null");
    assertThat(input.rejects).singleElement().matches(bad -> bad.reason().contains("1,000,000"));
  }
}
