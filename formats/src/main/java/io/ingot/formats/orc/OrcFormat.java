package io.ingot.formats.orc;

import io.ingot.input.file.FileSplit;
import io.ingot.input.format.InputFormat;
import io.ingot.input.row.FlattenSpec;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import java.nio.file.Path;

/** ORC files. */
record OrcFormat(FlattenSpec flatten, boolean binaryAsString) implements InputFormat {

  @Override
  public Records<FileSplit> open(RowSpec spec, RowReader.Output output, Path temporary) {
    return new OrcRecords(spec, this, output);
  }
}
