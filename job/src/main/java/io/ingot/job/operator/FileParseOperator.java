package io.ingot.job.operator;

import io.ingot.input.file.FileSplit;
import io.ingot.input.format.FileRecords;
import io.ingot.input.format.InputFormat;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import io.ingot.job.plan.EventTime;
import java.nio.file.Path;

/**
 * Parses pieces of files. They are in no order of time, so their only watermark is the one at their
 * end.
 */
public final class FileParseOperator extends ParseOperator<FileSplit, FileSplit> {
  /** The accumulator that counts how much of the input files was read. */
  public static final String BYTES_READ = "ingot.bytes-read";

  private static final long serialVersionUID = 1L;

  private final InputFormat format;

  public FileParseOperator(InputFormat format, RowSpec spec, Tuning tuning) {
    super(spec, tuning, new EventTime.AtEndOfInput());
    this.format = format;
  }

  @Override
  protected Records<FileSplit> open(RowSpec spec, RowReader.Output rows) {
    return new FileRecords(
        format,
        spec,
        rows,
        Path.of(getContainingTask().getEnvironment().getTaskManagerInfo().getTmpDirectories()[0]));
  }

  @Override
  protected void read(FileSplit split) {
    readRecord(split);
  }
}
