package io.ingot.input.format;

import io.ingot.input.file.FileSplit;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import java.io.IOException;
import java.nio.file.Path;

/** Reads a source's splits with a format, which gets them unpacked and checked. */
public final class FileRecords implements Records<FileSplit> {
  private final Records<FileSplit> format;
  private final SplitUnpacker unpacker;

  /** The folder is for copies of segments, and of files that cannot be read where they are. */
  public FileRecords(InputFormat input, RowSpec spec, RowReader.Output output, Path temporary) {
    format = input.open(spec, output, temporary);
    unpacker = new SplitUnpacker(input, temporary, format::read);
  }

  @Override
  public RowReader rows() {
    return format.rows();
  }

  @Override
  public void read(FileSplit split) {
    unpacker.read(split);
  }

  @Override
  public void close() throws IOException {
    format.close();
  }
}
