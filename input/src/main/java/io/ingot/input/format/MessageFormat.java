package io.ingot.input.format;

import io.ingot.input.row.InputFields;
import java.io.Serializable;

/** Parses the values or keys of a topic's records. */
public interface MessageFormat extends Serializable {
  /**
   * Creates a parser that fills some fields.
   *
   * @param skipsEmptyRows whether a row of nothing but delimiters, as spreadsheets write, is blank
   */
  RecordParser parser(InputFields fields, boolean skipsEmptyRows);

  /** Whether a bad record can be shown as it is, and not in Base64. */
  boolean isText();
}
