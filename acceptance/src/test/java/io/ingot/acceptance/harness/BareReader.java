package io.ingot.acceptance.harness;

import io.ingot.core.IngotException;
import io.ingot.core.audit.InputStats;
import io.ingot.core.audit.Reject;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.DistinctValues;
import io.ingot.core.row.Block;
import io.ingot.core.row.Rows;
import io.ingot.core.time.Window;
import io.ingot.input.file.FileSplit;
import io.ingot.input.format.FileRecords;
import io.ingot.input.format.InputFormat;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import io.ingot.io.storage.Location;
import io.ingot.job.plan.BatchInput;
import io.ingot.job.plan.IngestPlan;
import io.ingot.spec.SpecContext;
import io.ingot.spec.SpecReader;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.flink.configuration.Configuration;

/** A spec's file reader, with no Flink around it. It keeps the binary rows that it makes. */
public final class BareReader implements RowReader.Output {
  private final RowSpec spec;
  private final InputFormat format;
  private final long maxRows;
  private final ByteSink rows = new ByteSink();
  private long stored;
  private long dropped;

  public BareReader(IngestPlan plan, long maxRows) {
    spec = plan.rows();
    format = ((BatchInput) plan.mode()).format();
    this.maxRows = maxRows;
  }

  /** The spec finds the files that it names in its own folder only. */
  public static IngestPlan spec(Path file) {
    return SpecReader.read(
        Location.of(file),
        SpecContext.of(
            new Configuration(),
            name -> Location.of(file.resolveSibling("absent")),
            warning -> {}));
  }

  /** Reads a file in pieces of a size, and checks that the row counts add up. */
  public Block read(Path file, long pieceBytes) throws IOException {
    FileSplit whole = FileSplit.of(Location.of(file).entry(), format.isText());
    try (Records<FileSplit> records =
        new FileRecords(format, spec.toleratingBadRows(), this, file.getParent())) {
      whole.cut(pieceBytes).forEach(records::read);
      InputStats stats = records.rows().takeStats();
      if (stats.stored() != stored || stats.read() != stored + dropped + stats.thrownAway()) {
        throw new AssertionError("the row counts do not add up");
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
    if (stored + dropped > maxRows) {
      throw new IngotException("more than " + maxRows + " rows");
    }
    return true;
  }
}
