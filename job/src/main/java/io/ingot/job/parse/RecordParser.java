package io.ingot.job.parse;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.field.Fields;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Fills fields from the records of a chunk. */
abstract class RecordParser {
  /** Where the next record starts. {@link #parse} sets it, also when it throws. */
  int next;

  /**
   * Creates the parser of a format.
   *
   * @param skipsEmptyRows see {@link DelimitedText}
   */
  static RecordParser of(InputFormat format, InputFields fields, boolean skipsEmptyRows) {
    if (format instanceof InputFormat.Json json) {
      return new JsonLines(json, fields);
    }
    return format instanceof InputFormat.Delimited delimited
        ? new DelimitedText(delimited, fields, skipsEmptyRows)
        : new RegexLines((InputFormat.Regex) format, fields);
  }

  /** The fields that a record offers to the spec. */
  abstract Fields fields();

  /** Starts on records under a header, which may be empty. The name is for errors. */
  void begin(byte[] header, Object name) {}

  /** Makes a Kafka record's bytes look like lines of a file. */
  void frame(byte[] value, ByteSink out) {
    out.clear();
    out.write(value, 0, value.length);
    out.writeByte('\n');
  }

  /**
   * Reads the record at a place into fields that were all null.
   *
   * @return false if it is no row, such as a blank line
   */
  abstract boolean parse(byte[] bytes, int from, int to) throws BadValueException;

  /**
   * Reports each name that could become a dimension, with its field, by the time it has a value.
   */
  abstract void discover(Predicate<String> wanted, BiConsumer<String, Field> listener);

  static void discoverAll(
      InputFields fields, Predicate<String> wanted, BiConsumer<String, Field> listener) {
    fields.onNewName(
        name -> {
          if (wanted.test(name)) {
            listener.accept(name, fields.field(name));
          }
        });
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
