package io.ingot.input.format;

import io.ingot.input.file.FileSplit;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import java.io.Serializable;
import java.nio.file.Path;

/** Reads the splits of a batch's input. A {@link FormatFactory} makes one from a spec. */
public interface InputFormat extends Serializable {
  /**
   * Opens a reader for one task, which is given whole files or ranges of their bytes.
   *
   * @param temporary a folder for copies
   */
  Records<FileSplit> open(RowSpec spec, RowReader.Output output, Path temporary);

  /** Whether files are text, which may be compressed whole and need not be seekable. */
  default boolean isText() {
    return false;
  }

  /** Whether a split's range is one of bytes, and so may be cut into smaller ones. */
  default boolean isSplittable() {
    return true;
  }

  /** Whether a reader finds a row in mid-file without reading all that comes before it. */
  default boolean seeksCheaply() {
    return true;
  }
}
