package io.ingot.input.text;

import io.ingot.input.chunk.FileLayout;
import io.ingot.input.format.RecordParser;
import io.ingot.input.row.InputFields;
import java.util.List;

/**
 * CSV or TSV.
 *
 * @param columns none if each file's header names them
 * @param parsesNumbers whether a value that looks like a number becomes one
 */
public record DelimitedFormat(
    FileLayout layout,
    String delimiter,
    String listDelimiter,
    List<String> columns,
    boolean parsesNumbers)
    implements TextFormat {
  @Override
  public RecordParser parser(InputFields fields, boolean skipsEmptyRows) {
    return new DelimitedText(this, fields, skipsEmptyRows);
  }
}
