package io.ingot.input.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The columns and charsets of CSV, TSV and regex input. */
class DelimitedTextTest {
  private static final String HEADER = "'type': 'csv', 'findColumnsFromHeader': true";
  private static final String COLUMNS = "'type': 'csv', 'columns': ['t', 'a', 'b']";

  @TempDir private Path folder;

  private TextInput input(String format) throws IOException {
    return new TextInput(folder, format, "'a', 'b'");
  }

  @Test
  void aColumnMayBeNamedWithTheByteOrderMark() throws IOException {
    TextInput input = new TextInput(folder, HEADER, "'\uFEFFa', 'a'");
    assertThat(input.file("\uFEFFa,t\r\nx,1\r\n").rows).containsExactly("x|x");
    assertThat(input.file("t,a\n1,x\n").rows).containsExactly("x|x");
    assertThat(new TextInput(folder, HEADER, "'\uFEFFa'").file("\uFEFFa,t\nx,1\n").rows)
        .containsExactly("x");
  }

  @Test
  void theHeaderBeatsTheColumnsWhereItDoesInDruid() throws IOException {
    String text = "t,b,a\n1,x,y\n";
    assertThat(input(COLUMNS + ", 'findColumnsFromHeader': true").file(text).rows)
        .containsExactly("y|x");
    assertThat(input(COLUMNS + ", 'hasHeaderRow': true").file(text).rows).containsExactly("x|y");
  }

  @Test
  void aRowWithExtraFieldsIsBadUnlessTheyAreEmpty() throws IOException {
    TextInput input = input(HEADER);
    String text = "t,a,b\n1,Flat 4,12,700\n1,x,y,,\"\"\n1,\"x\",y,,z\n1,x\n";

    assertThat(input.file(text).rows).containsExactly("x|y", "x|null");
    assertThat(input.badLines()).containsExactly(2L, 4L);
    assertThat(input.rejects.get(0).reason()).contains("4 fields", "the header has 3");
    assertThat(input.inline(text).badLines()).containsExactly(2L, 4L);
  }

  @Test
  void withoutAHeaderAFilesFirstRowMayBeLongerThanTheColumns() throws IOException {
    TextInput input = input("'type': 'tsv', 'columns': ['t', 'a', 'b'], 'skipHeaderRows': 1");
    String text = "title\n\n1\ta\tb\tc\n1\td\te\tf\tg\n1\th\ti\tj\n";

    assertThat(input.file(text).rows).containsExactly("a|b", "h|i");
    assertThat(input.badLines()).containsExactly(4L);
    assertThat(input.inline(text).badLines()).containsExactly(4L);
    assertThat(input(COLUMNS).file("1,a\n1,b,c\n").rows).containsExactly("a|null", "b|c");
    assertThat(input(COLUMNS).record("1,Flat 4,12,700").rejects).hasSize(1);
  }

  @Test
  void aShortLastRowWithNoLineEndIsCutOffOnlyInAFile() throws IOException {
    TextInput input = input(COLUMNS);

    assertThat(input.file("1,a\n1,b,c\n1,d").rows).containsExactly("a|null", "b|c");
    assertThat(input.rejects).singleElement().matches(bad -> bad.reason().contains("cut off"));
    assertThat(input.file("1,a,b\n1,d,").rows).containsExactly("a|b", "d|null");
    assertThat(input.inline("1,d").rows).containsExactly("d|null");
    assertThat(input.record("1,d").rows).containsExactly("d|null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "\"say \\\"hi\\\", ok\",3;say \\\"hi\\\", ok|3",
        "\"5\\\" disk\",3;5\\\" disk|3",
        "\"say \"hi\", ok\",3;say \"hi\", ok|3",
        "3,\"5\" disk\";3|5\" disk",
        "\"5\" disk\",3;",
        "\"5\" disk\",\"x\";",
        "\"5\"\",\"x\";",
        "\"Al\" Smith,3;"
      })
  void quotesThatAreNotDoubledGiveTheRightRowOrNone(String fields, String row) throws IOException {
    TextInput input = input(COLUMNS).file("1," + fields + "\n1,\"x\ny\",z\n");

    assertThat(input.rows).isEqualTo(row == null ? List.of("x\ny|z") : List.of(row, "x\ny|z"));
    assertThat(input.badLines()).isEqualTo(row == null ? List.of(1L) : List.of());
  }

  @Test
  void tryParseNumbersHasDruidsMeaning() throws IOException {
    TextInput input = input(COLUMNS + ", 'tryParseNumbers': true, 'listDelimiter': ';'");
    input.file("1,007,08\n1,1.50,1e3\n1,-5,1.50;x\n1,12345678901234567890123,12e3456\n");

    assertThat(input.rows)
        .containsExactly("7|08", "1.5|1000.0", "-5|[1.5, x]", "12345678901234567890123|12e3456");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        COLUMNS,
        "'type': 'regex', 'pattern': '(.*),(.*),(.*),.*', 'columns': ['t','a','b']"
      })
  void aMalformedByteSpoilsOnlyAValueThatIsUsed(String format) throws IOException {
    TextInput input = input(format).file("in", "1,a,b,é\n1,é,c,d\n".getBytes(ISO_8859_1), 7);

    assertThat(input.rows).containsExactly("a|b", "null|c");
    assertThat(input.badLines()).containsExactly(2L);
    assertThat(input.rejects.get(0).reason()).contains("\"a\"", "UTF-8", "encoding");
  }

  @Test
  void aMalformedHeaderNameMattersOnlyIfItIsUsed() throws IOException {
    byte[] text = "t,a,b,café\n1,x,y,z\n".getBytes(ISO_8859_1);

    assertThat(input(HEADER).file("in", text, 7).rows).containsExactly("x|y");
    assertThatThrownBy(() -> new TextInput(folder, HEADER, "'café'").file("in", text, 7))
        .hasMessageContainingAll("header", "encoding");
    assertThatThrownBy(() -> new TextInput(folder, HEADER, "").file("in", text, 7))
        .hasMessageContainingAll("header", "encoding");
  }

  @ParameterizedTest
  @CsvSource({"windows-1252, é€", "UTF-16, é😀", "UTF-16LE, 😀", "Shift_JIS, 日本"})
  void theEncodingAppliesToHeadersRowsAndRecords(String name, String word) throws IOException {
    Charset charset = Charset.forName(name);
    String encoding = ", 'encoding': '" + name + "'";
    TextInput input = new TextInput(folder, HEADER + encoding, "'" + word + "'");
    String text = "t," + word + "\r\n" + ("1," + word + "\r\n").repeat(40_000) + "bad,row\r\n";

    assertThat(input.file("in", text.getBytes(charset), 50_000).rows)
        .isEqualTo(Collections.nCopies(40_000, word));
    assertThat(input.badLines()).containsExactly(40_002L);
    assertThat(input.inline("t," + word + "\n1," + word).rows).containsExactly(word);
    assertThat(input(COLUMNS + encoding).record(("1,a," + word).getBytes(charset)).rows)
        .containsExactly("a|" + word);
  }

  @Test
  void aByteThatTheCharsetLacksSpoilsItsValue() throws IOException {
    TextInput input = input(COLUMNS + ", 'encoding': 'cp1252'");

    assertThat(input.file("in", "1,\u0081,é\n".getBytes(ISO_8859_1), 7).rows)
        .containsExactly("null|é");
    assertThat(input.rejects.get(0).reason()).contains("not valid windows-1252");
    assertThatThrownBy(() -> input(COLUMNS + ", 'encoding': 'ansi'"))
        .hasMessageContainingAll("encoding", "\"ansi\"");
  }

  @Test
  void aListOfMillionsOfValuesIsRefused() throws IOException {
    byte[] text = ("1," + "x;".repeat(7_000_000) + ",b\n1,a,b\n").getBytes(UTF_8);
    TextInput input = input(COLUMNS + ", 'listDelimiter': ';'").file("in", text, 1 << 30);

    assertThat(input.rows).containsExactly("a|b");
    assertThat(input.rejects).singleElement().matches(bad -> bad.reason().contains("1,000,000"));
  }
}
