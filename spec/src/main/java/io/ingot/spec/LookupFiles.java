package io.ingot.spec;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Utf8;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.input.chunk.FileLayout;
import io.ingot.input.chunk.Framing;
import io.ingot.input.format.RecordParser;
import io.ingot.input.row.InputFields;
import io.ingot.input.text.DelimitedFormat;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a lookup's map, by its file's suffix: JSON objects of keys and values, or CSV or TSV with
 * two columns and no header.
 */
final class LookupFiles {
  /** It travels with the job, to every task. */
  private static final int MAX_BYTES = 64 << 20;

  private LookupFiles() {}

  static Map<String, String> read(Location file) {
    String name = file.name().toLowerCase(Locale.ROOT);
    Map<String, String> map = new HashMap<>();
    try (InputStream in = file.open()) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new BadValueException("it is larger than the limit of " + (MAX_BYTES >> 20) + " MB");
      } else if (name.matches(".*\\.(jsonl?|ndjson)")) {
        readJson(bytes, map);
      } else if (name.matches(".*\\.[ct]sv")) {
        readColumns(bytes, name.endsWith(".csv"), map);
      } else {
        throw new BadValueException("its name must end in .json, .csv or .tsv");
      }
    } catch (IOException | BadValueException e) {
      throw new UsageException("cannot read the lookup " + file + ": " + Messages.cause(e));
    }
    if (map.isEmpty()) {
      throw new UsageException("the lookup " + file + " is empty");
    }
    return map;
  }

  private static void readJson(byte[] bytes, Map<String, String> map)
      throws IOException, BadValueException {
    try (JsonParser parser = new JsonFactory().createParser(bytes)) {
      while (parser.nextToken() != null) {
        if (!parser.isExpectedStartObjectToken()) {
          throw new BadValueException("it must hold objects, such as {\"JP\": \"Japan\"}");
        }
        for (String key; (key = parser.nextFieldName()) != null; ) {
          if (!parser.nextToken().isScalarValue()) {
            throw new BadValueException("the value of " + Messages.quote(key) + " must be text");
          }
          put(map, key, parser.getValueAsString());
        }
      }
    }
  }

  private static void readColumns(byte[] bytes, boolean csv, Map<String, String> map)
      throws BadValueException {
    InputFields fields = new InputFields();
    List<String> names = List.of("key", "value", "more");
    List<Field> columns = names.stream().map(fields::field).toList();
    RecordParser parser =
        new DelimitedFormat(
                FileLayout.of(csv ? Framing.CSV : Framing.LINES, "UTF-8"),
                csv ? "," : "\t",
                "\0\0",
                names,
                false)
            .parser(fields, true);
    ByteSink text = new ByteSink();
    parser.begin(new byte[0], "the lookup");
    parser.frame(bytes, text);
    if (!Utf8.isValid(text.array(), 0, text.size())) {
      throw new BadValueException("it is not valid UTF-8");
    }
    for (int at = 0, row = 1; at < text.size(); at = parser.next(), row++) {
      columns.forEach(Field::setNull);
      if (parser.parse(text.array(), at, text.size())) {
        String line = RecordParser.text(text.array(), at, parser.next());
        if (!columns.get(2).isNull() || !line.contains(csv ? "," : "\t")) {
          throw new BadValueException(
              "row "
                  + row
                  + " must be a key and a value with "
                  + (csv ? "a comma" : "a tab")
                  + " between, but is "
                  + Messages.quote(line));
        }
        for (Field column : columns) {
          if (!column.isNull() && !column.text().equals(column.text().strip())) {
            throw new BadValueException(
                "row "
                    + row
                    + " has a space around "
                    + Messages.quote(column.text().strip())
                    + "; remove it, or if it is meant use a JSON file");
          }
        }
        put(
            map,
            columns.get(0).isNull() ? "" : columns.get(0).text(),
            columns.get(1).isNull() ? null : columns.get(1).text());
      }
    }
  }

  private static void put(Map<String, String> map, String key, @Nullable String value)
      throws BadValueException {
    String before = value == null ? null : map.put(key, value);
    if (before != null && !before.equals(value)) {
      throw new BadValueException("it gives " + Messages.quote(key) + " two values");
    }
  }
}
