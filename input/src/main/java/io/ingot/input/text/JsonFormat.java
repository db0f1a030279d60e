package io.ingot.input.text;

import io.ingot.input.chunk.FileLayout;
import io.ingot.input.format.RecordParser;
import io.ingot.input.row.FlattenSpec;
import io.ingot.input.row.InputFields;
import java.util.List;

/**
 * JSON objects.
 *
 * @param features Jackson's leniencies that are switched on, such as {@code ALLOW_COMMENTS}
 */
public record JsonFormat(FileLayout layout, FlattenSpec flatten, List<String> features)
    implements TextFormat {
  @Override
  public RecordParser parser(InputFields fields, boolean skipsEmptyRows) {
    return new JsonLines(this, fields);
  }
}
