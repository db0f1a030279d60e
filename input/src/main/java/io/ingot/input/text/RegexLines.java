package io.ingot.input.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.ingot.core.bytes.Utf8;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.input.chunk.Framing;
import io.ingot.input.chunk.Transcoding;
import io.ingot.input.format.RecordParser;
import io.ingot.input.row.InputFields;
import io.ingot.input.row.RecordFields;
import io.ingot.input.row.RowLimits;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lines whose fields are the groups of a regular expression. A group that is absent is null. */
final class RegexLines extends RecordParser {
  private final RegexFormat format;
  private final InputFields fields;
  private final MalformedText malformed;
  private final Matcher matcher;
  private final @Nullable Splitter lists;
  private @Nullable Field[] columns = {};

  RegexLines(RegexFormat format, InputFields fields) {
    super(format.layout().charset());
    malformed = new MalformedText(fields, format.layout().charset());
    this.format = format;
    this.fields = fields;
    matcher = Pattern.compile(format.pattern()).matcher("");
    lists =
        format.listDelimiter() == null
            ? null
            : Splitter.onPattern(format.listDelimiter()).limit(RowLimits.MAX_NESTED_VALUES + 1);
  }

  @Override
  public RecordFields fields() {
    return fields;
  }

  @Override
  public void begin(byte[] firstRow, Object name) {
    List<String> names = format.columns();
    columns =
        new Field
            [names.isEmpty() ? matcher.groupCount() : Math.min(names.size(), matcher.groupCount())];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = fields.offer(names.isEmpty() ? defaultColumnName(i) : names.get(i));
    }
  }

  @Override
  public boolean parse(byte[] bytes, int from, int to) throws BadValueException {
    next = Framing.LINES.recordEnd(bytes, from, to, true);
    int start = Framing.skipByteOrderMark(bytes, from);
    int end = Framing.textEnd(bytes, start, next);
    if (isBlank(bytes, start, end)) {
      return false;
    }
    boolean valid = Utf8.isValid(bytes, start, end);
    String line =
        valid
            ? new String(bytes, start, end - start, UTF_8)
            : Transcoding.decode(bytes, start, end, UTF_8);
    beginLists();
    try {
      if (!matcher.reset(line).matches()) {
        throw valid
            ? new BadValueException("the pattern does not match the whole line")
            : MalformedText.notText();
      }
    } catch (StackOverflowError e) {
      throw new BadValueException(
          "the line is too long for the pattern, which repeats a group for each character");
    }
    for (int i = 0; i < columns.length; i++) {
      Field field = columns[i];
      String value = matcher.group(i + 1);
      if (field != null && value != null && !valid && MalformedText.isIn(value)) {
        malformed.spoil(field);
      } else if (field != null && value != null) {
        List<String> parts = lists == null ? List.of() : split(lists, value);
        field.set(parts.size() > 1 ? parts : value);
      }
    }
    return true;
  }
}
