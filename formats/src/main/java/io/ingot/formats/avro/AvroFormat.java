package io.ingot.formats.avro;

import io.ingot.formats.registry.RegistrySettings;
import io.ingot.input.file.FileSplit;
import io.ingot.input.format.InputFormat;
import io.ingot.input.format.MessageFormat;
import io.ingot.input.format.RecordParser;
import io.ingot.input.row.FlattenSpec;
import io.ingot.input.row.InputFields;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Avro files, which hold their own schema, or messages.
 *
 * @param unionsByType whether a union of several types is an object with one key, its value's type
 * @param readerSchema what to resolve the writer's schema against, if anything
 * @param schemas for messages: by their id, or under {@link #NO_ID} if they start with none
 */
record AvroFormat(
    FlattenSpec flatten,
    boolean binaryAsString,
    boolean unionsByType,
    @Nullable String readerSchema,
    Map<Integer, String> schemas,
    @Nullable RegistrySettings registry)
    implements InputFormat, MessageFormat {
  static final int NO_ID = -1;

  @Override
  public RecordParser parser(InputFields fields, boolean skipsEmptyRows) {
    return new AvroMessages(this, fields);
  }

  @Override
  public boolean isText() {
    return false;
  }

  @Override
  public Records<FileSplit> open(RowSpec spec, RowReader.Output output, Path temporary) {
    return new AvroRecords(spec, this, output);
  }
}
