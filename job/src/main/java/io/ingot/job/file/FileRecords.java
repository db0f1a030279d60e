package io.ingot.job.file;

import io.ingot.job.parse.InputFormat;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.Records;
import io.ingot.job.parse.RowReader;
import io.ingot.job.source.FileSplit;
import java.nio.file.Path;

/** Picks the reader for a format's files, and cuts them into the splits that it takes. */
public final class FileRecords {
  private FileRecords() {}

  /** The folder is for copies of segments. */
  public static Records<FileSplit> open(ReadSpec spec, RowReader.Output output, Path temporary) {
    InputFormat format = spec.format();
    if (format instanceof InputFormat.Text text) {
      return new TextRecords(spec, text, output);
    } else if (format instanceof InputFormat.Inline inline) {
      return new TextRecords(spec, inline.format(), output);
    } else if (format instanceof InputFormat.Parquet parquet) {
      return new ParquetRecords(spec, parquet, output);
    } else if (format instanceof InputFormat.Orc orc) {
      return new OrcRecords(spec, orc, output);
    } else if (format instanceof InputFormat.Avro avro) {
      return new AvroRecords(spec, avro, output);
    }
    return new SegmentRecords(spec, (InputFormat.Segments) format, output, temporary);
  }
}
