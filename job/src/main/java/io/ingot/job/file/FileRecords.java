package io.ingot.job.file;

import io.ingot.job.parse.InputFormat;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.Records;
import io.ingot.job.parse.RowReader;
import io.ingot.job.source.FileSplit;
import io.ingot.job.source.SplitUnpacker;
import java.io.IOException;
import java.nio.file.Path;

/** Reads a source's splits with the reader of the spec's format. */
public final class FileRecords implements Records<FileSplit> {
  private final Records<FileSplit> format;
  private final SplitUnpacker unpacker;

  private FileRecords(Records<FileSplit> format, boolean isText, Path temporary) {
    this.format = format;
    unpacker = new SplitUnpacker(isText, temporary, format::read);
  }

  /** The folder is for copies of segments, and of files that cannot be read where they are. */
  public static Records<FileSplit> open(ReadSpec spec, RowReader.Output output, Path temporary) {
    InputFormat format = spec.format();
    if (format instanceof InputFormat.Text text) {
      return new FileRecords(new TextRecords(spec, text, output), true, temporary);
    } else if (format instanceof InputFormat.Inline inline) {
      return new TextRecords(spec, inline.format(), output);
    } else if (format instanceof InputFormat.Parquet parquet) {
      return new FileRecords(new ParquetRecords(spec, parquet, output), false, temporary);
    } else if (format instanceof InputFormat.Orc orc) {
      return new FileRecords(new OrcRecords(spec, orc, output), false, temporary);
    } else if (format instanceof InputFormat.Avro avro) {
      return new FileRecords(new AvroRecords(spec, avro, output), false, temporary);
    }
    return new SegmentRecords(spec, (InputFormat.Segments) format, output, temporary);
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
