package io.ingot.job.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Utf8;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.job.source.Framing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** CSV as in RFC 4180, and TSV, where quotes are plain text. An empty field is null. */
final class DelimitedText extends RecordParser {
  private final InputFormat.Delimited format;
  private final InputFields fields;
  private final boolean quotes;
  private final boolean skipsEmptyRows;
  private final byte[] delimiter;
  private final byte[] listDelimiter;
  private final ByteSink unquoted = new ByteSink();
  private @Nullable Field[] columns = {};
  private byte @Nullable [] header;
  private int headerLength;

  /** The field that {@link #scanField} has found. */
  private byte[] valueBytes = {};

  private int valueStart;
  private int valueEnd;

  /**
   * Creates a parser.
   *
   * @param skipsEmptyRows whether a row of nothing but delimiters, as spreadsheets write, is blank
   */
  DelimitedText(InputFormat.Delimited format, InputFields fields, boolean skipsEmptyRows) {
    this.format = format;
    this.fields = fields;
    this.skipsEmptyRows = skipsEmptyRows;
    quotes = format.layout().framing() == Framing.CSV;
    delimiter = format.delimiter().getBytes(UTF_8);
    listDelimiter = format.listDelimiter().getBytes(UTF_8);
  }

  @Override
  public RecordFields fields() {
    return fields;
  }

  @Override
  public void begin(byte[] given, Object name) {
    if (Arrays.equals(header, given)) {
      return;
    }
    header = given;
    headerLength = header.length == 0 ? 0 : Framing.textEnd(header, 0, header.length);
    try {
      List<String> names = header.length == 0 ? List.of() : readHeader(Bytes.withSlack(header));
      names = format.columns().isEmpty() ? names : format.columns();
      columns = new Field[names.size()];
      for (int i = 0; i < columns.length; i++) {
        columns[i] = fields.offer(names.get(i));
        if (columns[i] != null && names.indexOf(names.get(i)) < i) {
          throw new BadValueException(
              "it names the column " + Messages.quote(names.get(i)) + " twice");
        }
      }
    } catch (BadValueException e) {
      throw new IngotException("cannot use the header of " + name + ": " + e.reason());
    }
  }

  private List<String> readHeader(byte[] bytes) throws BadValueException {
    if (!Utf8.isValid(bytes, 0, headerLength)) {
      throw notUtf8();
    }

    List<String> names = new ArrayList<>();
    for (int at = 0; at <= headerLength; at += delimiter.length) {
      at = scanField(bytes, at, headerLength);
      names.add(valueStart == valueEnd ? defaultColumnName(names.size()) : value());
    }
    return names;
  }

  @Override
  public boolean parse(byte[] bytes, int from, int to) throws BadValueException {
    if (parsePlain(bytes, from)) {
      return true;
    }
    next = format.layout().framing().recordEnd(bytes, from, to, true);
    int start = Framing.skipByteOrderMark(bytes, from);
    int end = Framing.textEnd(bytes, start, next);
    boolean repeatsHeader =
        headerLength > 0
            && Arrays.equals(bytes, start, end, requireNonNull(header), 0, headerLength);
    if (repeatsHeader
        || (isBlank(bytes, start, end) && Bytes.indexOf(bytes, start, end, delimiter) == end)) {
      return false;
    }
    if (!Utf8.isValid(bytes, start, end)) {
      throw notUtf8();
    }
    unquoted.clear();
    boolean mayHaveLists = Bytes.indexOf(bytes, start, end, listDelimiter) < end;
    boolean empty = true;
    int count = 0;
    for (int at = start; at <= end; at += delimiter.length, count++) {
      int fieldStart = at;
      at = scanField(bytes, at, end);
      empty &= valueStart == valueEnd;
      Field field = count < columns.length ? columns[count] : null;
      if (field != null && at > fieldStart) {
        fill(field, mayHaveLists);
      }
    }
    // Extra fields are dropped, so lines that end in a bare CR would all vanish into the first.
    if (count > columns.length && Framing.hasBareCarriageReturn(bytes, start, end)) {
      throw bareCarriageReturn();
    }
    return !(empty && skipsEmptyRows);
  }

  /**
   * Reads the usual row in one pass: one that starts with a letter or digit, and has no quotes and
   * no control characters but its delimiters and its line end. For any other it returns false,
   * having set only fields that a full reading sets too.
   */
  private boolean parsePlain(byte[] bytes, int from) throws BadValueException {
    if (bytes[from] < '0'
        || bytes[from] == delimiter[0]
        || delimiter.length > 1
        || delimiter[0] < 0
        || (headerLength > 0 && bytes[from] == requireNonNull(header)[0])) {
      return false;
    }
    int separator = delimiter[0];
    int listStart = listDelimiter[0] & 0xFF;
    boolean mayBeList = false;
    for (int start = from, at = from, count = 0; ; at++) {
      at = nextStop(bytes, at, separator, listStart);
      int stop = bytes[at];
      boolean last = stop == '\n' || (stop == '\r' && bytes[at + 1] == '\n');
      if (stop == separator || last) {
        Field field = count < columns.length ? columns[count] : null;
        if (field != null && at > start) {
          valueBytes = bytes;
          valueStart = start;
          valueEnd = at;
          fill(field, mayBeList);
        }
        if (last) {
          next = at + (stop == '\r' ? 2 : 1);
          return true;
        }
        count++;
        start = at + 1;
        mayBeList = false;
      } else if (stop < 0 && Utf8.sequenceLength(bytes, at) > 0) {
        mayBeList |= listStart > Byte.MAX_VALUE;
        at += Utf8.sequenceLength(bytes, at) - 1;
      } else if (stop == listStart && stop != '"' && stop != '\r') {
        mayBeList = true;
      } else {
        return false;
      }
    }
  }

  private static int nextStop(byte[] bytes, int from, int separator, int listStart) {
    for (int at = from; ; at += Long.BYTES) {
      long word = Bytes.getLong(bytes, at);
      long stops =
          Bytes.matches(word, separator)
              | Bytes.matches(word, listStart)
              | Bytes.matches(word, '"')
              | Bytes.below(word, ' ')
              | word & Bytes.HIGH_BITS;
      if (stops != 0) {
        return at + Bytes.first(stops);
      }
    }
  }

  private void fill(Field field, boolean mayBeList) throws BadValueException {
    if (mayBeList && Bytes.indexOf(valueBytes, valueStart, valueEnd, listDelimiter) < valueEnd) {
      field.set(Splitter.on(format.listDelimiter()).splitToList(value()));
    } else {
      field.setText(valueBytes, valueStart, valueEnd);
    }
  }

  private String value() {
    return new String(valueBytes, valueStart, valueEnd - valueStart, UTF_8);
  }

  /** Finds the field at a place, and returns the place of the delimiter or end after it. */
  private int scanField(byte[] bytes, int from, int end) throws BadValueException {
    valueBytes = bytes;
    if (quotes && from < end && bytes[from] == '"') {
      return scanQuoted(bytes, from, end);
    }
    valueStart = from;
    valueEnd = Bytes.indexOf(bytes, from, end, delimiter);
    if (quotes
        && bytes[from] == ' '
        && bytes[from + 1] == '"'
        && Framing.closingQuote(bytes, from + 1, valueEnd) == valueEnd) {
      throw new BadValueException(
          "a space stands before an opening quote, so the comma inside the quotes would split the field; remove the space");
    }
    return valueEnd;
  }

  private int scanQuoted(byte[] bytes, int opening, int end) throws BadValueException {
    int closing = Framing.closingQuote(bytes, opening, end);
    if (closing == end) {
      throw new BadValueException("a quoted field is not closed");
    } else if (closing + 1 < end && bytes[closing + 1] != ',') {
      throw bytes[closing + 1] == '\r'
          ? bareCarriageReturn()
          : new BadValueException(
              "a closing quote is followed by something other than a comma; CSV is split at commas, and a quote inside quotes is written twice");
    }
    valueStart = opening + 1;
    valueEnd = closing;
    if (Bytes.indexOf(bytes, valueStart, closing, '"') < closing) {
      int start = unquoted.size();
      for (int at = valueStart; at < closing; at += bytes[at] == '"' ? 2 : 1) {
        unquoted.writeByte(bytes[at]);
      }
      valueBytes = unquoted.array();
      valueStart = start;
      valueEnd = unquoted.size();
    }
    return closing + 1;
  }

  private static BadValueException bareCarriageReturn() {
    return new BadValueException(Framing.BARE_CARRIAGE_RETURNS);
  }
}
