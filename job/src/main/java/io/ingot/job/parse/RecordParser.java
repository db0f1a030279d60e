package io.ingot.job.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.BadValueException;
import io.ingot.job.source.Framing;

/** Fills fields from the records of a chunk. */
public abstract class RecordParser {
  private static final int MOST_SHOWN_BYTES = 64 << 10;

  /** Where the next record starts. {@link #parse} sets it, also when it throws. */
  protected int next;

  /**
   * Creates the parser of a format.
   *
   * @param skipsEmptyRows see {@link DelimitedText}
   */
  public static RecordParser of(
      InputFormat.Text format, InputFields fields, boolean skipsEmptyRows) {
    if (format instanceof InputFormat.Json json) {
      return new JsonLines(json, fields);
    }
    return format instanceof InputFormat.Delimited delimited
        ? new DelimitedText(delimited, fields, skipsEmptyRows)
        : new RegexLines((InputFormat.Regex) format, fields);
  }

  /** The fields that a record offers to the spec. */
  public abstract RecordFields fields();

  public final int next() {
    return next;
  }

  /** Starts on records under a header, which may be empty. The name is for errors. */
  public void begin(byte[] header, Object name) {}

  /** Makes a Kafka record's bytes look like lines of a file. */
  public void frame(byte[] value, ByteSink out) {
    out.clear();
    out.write(value, 0, value.length);
    out.writeByte('\n');
  }

  /**
   * Reads the record at a place into fields that were all null.
   *
   * @return false if it is no row, such as a blank line
   */
  public abstract boolean parse(byte[] bytes, int from, int to) throws BadValueException;

  /** A record as a reject shows it. */
  public static String text(byte[] bytes, int from, int to) {
    int end = to > from && bytes[to - 1] == '\n' ? Framing.textEnd(bytes, from, to) : to;
    return new String(bytes, from, Math.min(end - from, MOST_SHOWN_BYTES), UTF_8);
  }

  public static BadValueException oversized() {
    return new BadValueException(
        "the row is longer than the limit of " + (Framing.MOST_RECORD_BYTES >> 20) + " MB");
  }

  static BadValueException notUtf8() {
    return new BadValueException(
        "the text is not valid UTF-8 (convert it, or if the file is compressed give it its suffix)");
  }

  static boolean isBlank(byte[] bytes, int from, int to) {
    for (int at = from; at < to; at++) {
      if (bytes[at] != ' ' && bytes[at] != '\t') {
        return false;
      }
    }
    return true;
  }

  /** Druid's name for a column that has none. */
  static String defaultColumnName(int index) {
    return "column_" + (index + 1);
  }
}
