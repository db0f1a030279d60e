package io.ingot.job.operator;

import io.ingot.job.file.FileRecords;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.Records;
import io.ingot.job.parse.RowReader;
import io.ingot.job.source.FileSplit;
import java.nio.file.Path;

/**
 * Parses pieces of files. They are in no order of time, so their only watermark is the one at their
 * end.
 */
public final class FileParseOperator extends ParseOperator<FileSplit, FileSplit> {
  /** The accumulator that counts how much of the input files was read. */
  public static final String BYTES_READ = "ingot.bytes-read";

  private static final long serialVersionUID = 1L;

  public FileParseOperator(ReadSpec spec, Tuning tuning) {
    super(spec, tuning, null);
  }

  @Override
  Records<FileSplit> open(ReadSpec spec, RowReader.Output rows) {
    return FileRecords.open(
        spec,
        rows,
        Path.of(getContainingTask().getEnvironment().getTaskManagerInfo().getTmpDirectories()[0]));
  }

  @Override
  void read(FileSplit split) {
    readRecord(split);
  }
}
