package io.ingot.job.operator;

import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.RowReader;
import io.ingot.job.source.Chunk;

/**
 * Parses chunks of files. They are in no order of time, so their only watermark is the one at their
 * end.
 */
public final class FileParseOperator extends ParseOperator<Chunk> {
  /** The accumulator that counts how much of the input files was read. */
  public static final String BYTES_READ = "ingot.bytes-read";

  private static final long serialVersionUID = 1L;

  public FileParseOperator(ReadSpec spec, Tuning tuning) {
    super(spec, tuning);
  }

  @Override
  void read(Chunk chunk, RowReader reader) {
    reader.read(chunk);
    getRuntimeContext().getLongCounter(BYTES_READ).add(chunk.storedBytes());
  }
}
