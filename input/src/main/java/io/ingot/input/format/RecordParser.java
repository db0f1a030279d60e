package io.ingot.input.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.BadValueException;
import io.ingot.input.chunk.Framing;
import io.ingot.input.chunk.Transcoding;
import io.ingot.input.row.RecordFields;
import io.ingot.input.row.RowLimits;
import java.nio.charset.Charset;
import java.util.List;

/** Fills fields from the records of a chunk. */
public abstract class RecordParser {
  /** Where the next record starts. {@link #parse} sets it, also when it throws. */
  protected int next;

  private final Charset charset;
  private int listValues;

  protected RecordParser() {
    this(UTF_8.name());
  }

  /** The charset is that of Kafka's records. Chunks of files come in UTF-8. */
  protected RecordParser(String charset) {
    this.charset = Charset.forName(charset);
  }

  /** The fields that a record offers to the spec. */
  public abstract RecordFields fields();

  public final int next() {
    return next;
  }

  /** Starts on an input, whose first row may be unknown and so empty. The name is for errors. */
  public void begin(byte[] firstRow, Object name) {}

  /** Says that the file that was begun is a JSON document. */
  public void beginDocument() {}

  /** Throws if the document that was just read to its end is not whole. */
  public void checkDocumentEnd() throws BadValueException {}

  /** Throws if the row just read, which ends its file without a line end, was cut off. */
  public void checkLastRow() throws BadValueException {}

  /** For a Kafka record's key, of which only the first value counts. */
  public void ignoreExtraFields() {}

  /** Makes a Kafka record's bytes look like lines of a file. */
  public void frame(byte[] value, ByteSink out) {
    out.clear();
    out.write(
        charset.equals(UTF_8)
            ? value
            : Transcoding.encode(Transcoding.decode(value, 0, value.length, charset)));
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
    return RowLimits.excerpt(bytes, from, end);
  }

  public static BadValueException oversized() {
    return new BadValueException(
        "the row is longer than the limit of " + (Framing.MAX_RECORD_BYTES >> 20) + " MB");
  }

  /** Starts a row's count for {@link #split}. */
  protected final void beginLists() {
    listValues = 0;
  }

  /**
   * Splits a list with a splitter that has a limit just above {@link RowLimits#MAX_NESTED_VALUES}.
   */
  protected final List<String> split(Splitter splitter, String text) throws BadValueException {
    List<String> parts = splitter.splitToList(text);
    listValues += parts.size();
    if (listValues > RowLimits.MAX_NESTED_VALUES) {
      throw RowLimits.tooManyValues();
    }
    return parts;
  }

  protected static boolean isBlank(byte[] bytes, int from, int to) {
    for (int at = from; at < to; at++) {
      if (bytes[at] != ' ' && bytes[at] != '\t') {
        return false;
      }
    }
    return true;
  }

  /** Druid's name for a column that has none. */
  protected static String defaultColumnName(int index) {
    return "column_" + (index + 1);
  }
}
