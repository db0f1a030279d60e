package io.ingot.input.text;

import io.ingot.input.chunk.FileLayout;
import io.ingot.input.format.RecordParser;
import io.ingot.input.row.InputFields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lines that a regular expression takes apart.
 *
 * @param listDelimiter a regular expression, or null for no lists
 */
record RegexFormat(
    FileLayout layout, String pattern, @Nullable String listDelimiter, List<String> columns)
    implements TextFormat {
  @Override
  public RecordParser parser(InputFields fields, boolean skipsEmptyRows) {
    return new RegexLines(this, fields);
  }
}
