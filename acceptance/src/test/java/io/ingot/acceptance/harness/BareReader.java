package io.ingot.acceptance.harness;

import io.ingot.core.IngotException;
import io.ingot.core.audit.Reject;
import io.ingot.core.audit.Tally;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.DistinctValues;
import io.ingot.core.field.Lookups;
import io.ingot.core.row.Block;
import io.ingot.core.row.Rows;
import io.ingot.core.time.Window;
import io.ingot.job.file.FileRecords;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.Records;
import io.ingot.job.parse.RowReader;
import io.ingot.job.source.FileSplit;
import io.ingot.job.spec.JobSpec;
import io.ingot.job.spec.SpecContext;
import io.ingot.job.spec.SpecReader;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.nio.file.Path;

/** A spec's file reader, with no Flink around it. It keeps the binary rows that it makes. */
public final class BareReader implements RowReader.Output {
  private final ReadSpec spec;
  private final long mostRows;
  private final ByteSink rows = new ByteSink();
  private long stored;
  private long dropped;

  public BareReader(ReadSpec spec, long mostRows) {
    this.spec = spec;
    this.mostRows = mostRows;
  }

  /** The spec finds the files that it names in its own folder only. */
  public static JobSpec spec(Path file) {
    return SpecReader.read(
        Location.of(file),
        new SpecContext(
            Lookups.NONE, name -> Location.of(file.resolveSibling("absent")), warning -> {}));
  }

  /** Reads a file in pieces of a size, and checks that the books balance. */
  public Block read(Path file, long pieceBytes) throws IOException {
    FileSplit whole =
        FileSplit.of(Location.of(file).entry(), spec.format() instanceof InputFormat.Text);
    try (Records<FileSplit> records =
        FileRecords.open(spec.tolerating(Long.MAX_VALUE), this, file.getParent())) {
      whole.cut(pieceBytes).forEach(records::read);
      Tally tally = records.rows().takeTally();
      if (tally.stored() != stored || tally.read() != stored + dropped + tally.thrownAway()) {
        throw new AssertionError("the books do not balance");
      }
    }
    return Block.of(rows);
  }

  @Override
  public boolean accepts(long time) {
    return true;
  }

  @Override
  public void row(Window bucket, long time, byte[] row, long keyHash, DistinctValues distinct) {
    stored++;
    rows.write(row, 0, Rows.length(row, 0));
  }

  @Override
  public void reject(Reject reject) {
    dropped += reject.kept() ? 0 : 1;
  }

  @Override
  public boolean proceed(long storedBytes) {
    if (stored + dropped > mostRows) {
      throw new IngotException("more than " + mostRows + " rows");
    }
    return true;
  }
}
