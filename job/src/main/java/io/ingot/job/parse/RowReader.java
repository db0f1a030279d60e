package io.ingot.job.parse;

import io.ingot.core.Messages;
import io.ingot.core.Nearest;
import io.ingot.core.audit.Reject;
import io.ingot.core.audit.Tally;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.DistinctValues;
import io.ingot.core.field.Field;
import io.ingot.core.partition.PartitionCells;
import io.ingot.core.row.RowEncoder;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.BucketFinder;
import io.ingot.core.time.TimestampReader;
import io.ingot.core.time.Window;
import io.ingot.job.source.InputFile;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes each record's fields all the way to a binary row, and keeps the books on every one. */
public final class RowReader {
  /** Takes what the records become. */
  public interface Output {
    /** Whether a row of this time is wanted at all. */
    boolean accepts(long time);

    /** Takes the row at the start of an array that is only lent, and its values that need ids. */
    void row(Window bucket, long time, byte[] row, long keyHash, DistinctValues distinct);

    void reject(Reject reject);

    /**
     * Hears, every few thousand rows of a file, how much more of it was read. It returns false to
     * hear no more.
     */
    boolean proceed(long storedBytes);
  }

  /** The record at which an input stands. */
  public interface Row {
    /**
     * Fills fields that were all null, or returns false if the record is no row, such as a blank
     * line.
     */
    boolean fill() throws BadValueException;

    Reject reject(String reason, boolean kept);
  }

  private final ReadSpec spec;
  private final Output output;
  private final InputFields fields;
  private final Field timestamp;
  private final TimestampReader timestamps;
  private final Transforms transforms;
  private final BucketFinder buckets;
  private final RowEncoder encoder;
  private final Set<String> wantedFields;

  /** Set for as long as lists in the partition dimensions are still worth looking for. */
  private @Nullable PartitionCells partitionCells;

  private FolderFields ofFolders = FolderFields.NONE;
  private Tally tally = new Tally();
  private long badRows;

  /**
   * The record's own fields are filled, and the spec reads them through a view, such as a
   * flattenSpec's.
   */
  public RowReader(ReadSpec spec, InputFields fields, RecordFields view, Output output) {
    this.spec = spec;
    this.output = output;
    this.fields = fields;
    Consumer<String> warnings = warning -> tally.warnings().add(warning);
    transforms = new Transforms(spec, view, warnings);
    boolean combines =
        spec.format() instanceof InputFormat.Segments segments && segments.combines();
    encoder = new RowEncoder(spec.schema(), transforms.row(), combines, warnings);
    // With a missingValue, a timestamp column that no row has is the usual way to give all one
    // time.
    Set<String> withoutTimestamp = Set.copyOf(fields.wanted());
    timestamp = view.field(spec.timeColumn().column());
    wantedFields =
        spec.timeColumn().missingValue() == null
                || !spec.transforms().containsKey(Schema.TIME_COLUMN)
            ? Set.copyOf(fields.wanted())
            : withoutTimestamp;
    timestamps = new TimestampReader(spec.timeColumn(), spec.bucketing());
    buckets = new BucketFinder(spec.bucketing());
    List<String> partitionDimensions = spec.partitioning().dimensions();
    partitionCells =
        partitionDimensions.isEmpty()
            ? null
            : new PartitionCells(spec.schema(), partitionDimensions);
    if (spec.schema().discover()) {
      view.discover(spec.schema()::discovers, encoder::discover);
    }
  }

  /** Says which file the next rows are from. */
  public void begin(InputFile file) {
    ofFolders = FolderFields.of(file, fields, wantedFields);
  }

  /** See {@link Output#proceed}. */
  public boolean proceed(long storedBytes) {
    return output.proceed(storedBytes);
  }

  /** The books since the last call. */
  public Tally takeTally() {
    Tally taken = tally;
    taken.wantedFields().addAll(wantedFields);
    taken.seenFields().addAll(fields.seen());
    tally = new Tally();
    return taken;
  }

  public void take(Row row) {
    fields.clear();
    ofFolders.fill();
    BadValueException flaw;
    try {
      if (!row.fill()) {
        return;
      }
      flaw = store();
    } catch (BadValueException e) {
      tally.addRead(1);
      reject(row.reject(e.reason(), false));
      return;
    }
    tally.addRead(1);
    if (flaw != null) {
      reject(row.reject(flaw.reason(), true));
    }
  }

  /** Stores the parsed record or throws it away. Returns the error of a value stored as null. */
  private @Nullable BadValueException store() throws BadValueException {
    long time = transforms.time(readTimestamp());
    tally.addTimes(time, time);
    Window window = output.accepts(time) ? buckets.windowOf(time) : null;
    if (window == null || !transforms.passesFilter()) {
      tally.add(window == null ? Tally.Outcome.OUTSIDE_INTERVALS : Tally.Outcome.FILTERED, 1);
      return null;
    }
    BadValueException transformFlaw = transforms.computeRest();
    BadValueException valueFlaw = encoder.encode(buckets.truncate(time));
    if (partitionCells != null) {
      checkPartitionValues(partitionCells);
    }
    output.row(window, time, encoder.bytes(), encoder.keyHash(), transforms.row().distinctValues());
    BadValueException flaw = fields.firstFlaw();
    flaw = flaw != null ? flaw : transformFlaw != null ? transformFlaw : valueFlaw;
    if (flaw == null) {
      tally.add(Tally.Outcome.PROCESSED, 1);
    }
    return flaw;
  }

  private long readTimestamp() throws BadValueException {
    try {
      return timestamps.read(timestamp);
    } catch (BadValueException e) {
      if (!timestamp.isNull()
          || fields.seen().contains(timestamp.name())
          || fields.seen().size() > 100) {
        throw e;
      }
      throw new BadValueException(
          e.reason()
              + Nearest.hint("field", timestamp.name(), fields.seen())
              + (spec.format() instanceof InputFormat.Delimited
                  ? "; check the delimiter, and skipHeaderRows for lines above the header"
                  : ""));
    }
  }

  /**
   * Druid skips segments by a filter's single value, which says nothing about where a list went.
   */
  private void checkPartitionValues(PartitionCells cells) throws BadValueException {
    String name = cells.firstList(encoder.bytes(), 0);
    if (name == null) {
      return;
    }
    if (spec.partitioning().isRange()) {
      throw transforms
          .row()
          .field(name)
          .bad(
              "holds several values, but a range partition needs one; partition by another dimension, or by hash");
    }
    tally
        .warnings()
        .add(
            "the partition dimension "
                + Messages.quote(name)
                + " holds lists, and Druid may skip their segments when a query filters on it;"
                + " partition by another dimension, or set forceExtendableShardSpecs");
    partitionCells = null;
  }

  private void reject(Reject reject) {
    tally.add(reject.kept() ? Tally.Outcome.PROCESSED_WITH_ERROR : Tally.Outcome.UNPARSEABLE, 1);
    if (++badRows > spec.maxBadRows()) {
      throw spec.tooManyBadRows(badRows, reject);
    }
    output.reject(reject);
  }
}
