package io.ingot.job.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.field.Field;
import io.ingot.job.source.InputFile;
import io.ingot.sink.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The fields that a file's folders give, as Hive names them: {@code dt=2024-03-01}. A record's own
 * value wins.
 */
final class FolderFields {
  static final FolderFields NONE = new FolderFields(List.of(), List.of());

  private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";
  private static final Pattern ESCAPE = Pattern.compile("%([0-7][0-9A-Fa-f])");

  private final Field[] fields;
  private final byte[][] values;

  private FolderFields(List<Field> fields, List<byte[]> values) {
    this.fields = fields.toArray(Field[]::new);
    this.values = values.toArray(byte[][]::new);
  }

  /** Only fields that the spec names: discovery must not depend on where the files lie. */
  static FolderFields of(InputFile inputFile, InputFields input, Set<String> named) {
    Location file = inputFile.location();
    List<Field> fields = new ArrayList<>();
    List<byte[]> values = new ArrayList<>();
    for (String folder :
        Splitter.on('/').split(file.uri().substring(0, file.uri().lastIndexOf('/') + 1))) {
      int equals = folder.indexOf('=');
      String name = unescape(folder.substring(0, Math.max(0, equals)));
      if (named.contains(name)) {
        input.see(name);
        if (!folder.endsWith("=" + HIVE_NULL)) {
          fields.add(input.field(name));
          values.add(Bytes.withSlack(unescape(folder.substring(equals + 1)).getBytes(UTF_8)));
        }
      }
    }
    return new FolderFields(fields, values);
  }

  /** Hive escapes only ASCII, and leaves a plus as it is. */
  private static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    Character.toString(Integer.parseInt(escape.group(1), 16))));
  }

  void fill() {
    for (int i = 0; i < fields.length; i++) {
      fields[i].setText(values[i], 0, values[i].length - Bytes.SLACK);
    }
  }
}
