package io.ingot.input.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.input.chunk.FileLayout;
import io.ingot.input.chunk.Framing;
import io.ingot.input.format.RecordParser;
import io.ingot.input.row.InputFields;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.druid.data.input.impl.CsvInputFormat;

/** Holds the reading of quotes to Druid's CSV parser, wherever that finds the fields as written. */
class CsvQuotesTest {
  private static final List<String> COLUMNS = List.of("a", "b", "c");
  private static final List<String> PIECES = List.of("x", "é y", ",", "\"", "\"hi\"");

  @Property(seed = "1", tries = 5_000)
  void agreesWithDruid(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    String quote = List.of("\"\"", "\\\"", "\"").get(random.nextInt(3));
    List<String> written = Stream.generate(() -> field(random, quote)).limit(3).toList();
    String line = String.join(",", written);
    List<String> druid = Arrays.asList(CsvInputFormat.createOpenCsvParser().parseLine(line));
    List<String> meant = written.stream().map(CsvQuotesTest::unquote).toList();

    List<String> read = read(line);

    if (druid.equals(meant)) {
      assertThat(read).as(line).isEqualTo(druid);
    } else if (!line.contains("\\\",")) { // that may also be a value which ends in a backslash
      assertThat(quote).as(line).isNotEqualTo("\"\"");
      assertThat(read).as(line).isIn(null, meant, Arrays.asList(Arrays.copyOf(druid.toArray(), 3)));
    }
  }

  private static String field(Random random, String quote) {
    String value =
        random
            .ints(random.nextInt(4), 0, PIECES.size())
            .mapToObj(PIECES::get)
            .collect(Collectors.joining());
    boolean bare = !value.contains(",") && !value.startsWith("\"") && random.nextBoolean();
    return bare ? value : '"' + value.replace("\"", quote) + '"';
  }

  private static String unquote(String field) {
    String text = field.startsWith("\"") ? field.substring(1, field.length() - 1) : field;
    return field.isEmpty() ? null : text.replace("\"\"", "\"");
  }

  /** Returns null for a bad row. */
  private static List<String> read(String line) {
    InputFields fields = new InputFields();
    List<Field> columns = COLUMNS.stream().map(fields::field).toList();
    RecordParser parser =
        new DelimitedFormat(FileLayout.of(Framing.CSV, "UTF-8"), ",", ";", COLUMNS, false)
            .parser(fields, false);
    ByteSink text = new ByteSink();
    parser.begin(new byte[0], "test");
    parser.frame(line.getBytes(UTF_8), text);
    try {
      parser.parse(text.array(), 0, text.size());
      return columns.stream().map(field -> (String) field.toObject()).toList();
    } catch (BadValueException e) {
      return null;
    }
  }
}
