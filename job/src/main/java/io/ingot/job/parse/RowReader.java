package io.ingot.job.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.Messages;
import io.ingot.core.audit.Reject;
import io.ingot.core.audit.Tally;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.partition.PartitionCells;
import io.ingot.core.row.RowEncoder;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.BucketFinder;
import io.ingot.core.time.TimestampReader;
import io.ingot.core.time.Window;
import io.ingot.job.Nearest;
import io.ingot.job.source.Chunk;
import io.ingot.job.source.Framing;
import io.ingot.job.source.LineFinder;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes each record of a chunk all the way to a binary row, and keeps the books on every one. */
public final class RowReader {
  private static final int MOST_REJECT_BYTES = 64 << 10;

  /** Takes what the records become. */
  public interface Output {
    /** Takes the row at the start of an array that is only lent. */
    void row(Window window, byte[] row, long keyHash);

    void reject(Reject reject);
  }

  private final ReadSpec spec;
  private final Output output;
  private final InputFields fields = new InputFields();
  private final RecordParser parser;
  private final Field timestamp;
  private final TimestampReader timestamps;
  private final Transforms transforms;
  private final BucketFinder buckets;
  private final RowEncoder encoder;
  private final Set<String> wantedFields;
  private final LineFinder lines = new LineFinder();

  /** Set for as long as lists in the partition dimensions are still worth looking for. */
  private @Nullable PartitionCells partitionCells;

  private Tally tally = new Tally();
  private long badRows;

  public RowReader(ReadSpec spec, Output output) {
    this.spec = spec;
    this.output = output;
    Consumer<String> warnings = warning -> tally.warnings().add(warning);
    boolean needsTimestamp = spec.timeColumn().missingValue() == null;
    if (spec.format() instanceof InputFormat.Json json) {
      parser = new JsonLines(json, fields);
    } else if (spec.format() instanceof InputFormat.Delimited delimited) {
      parser = new DelimitedText(delimited, fields, needsTimestamp);
    } else {
      parser = new RegexLines((InputFormat.Regex) spec.format(), fields);
    }
    transforms = new Transforms(spec, parser.fields(), warnings);
    encoder = new RowEncoder(spec.schema(), transforms.row(), warnings);
    // With a missingValue, a timestamp column that no row has is the usual way to give all one
    // time.
    Set<String> withoutTimestamp = Set.copyOf(fields.wanted());
    timestamp = parser.fields().field(spec.timeColumn().column());
    wantedFields =
        needsTimestamp || !spec.transforms().containsKey(Schema.TIME_COLUMN)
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
      parser.discover(spec.schema()::discovers, encoder::discover);
    }
  }

  public void read(Chunk chunk) {
    if (chunk.oversized()) {
      tally.addRead(1);
      reject(
          chunk,
          0,
          chunk.length(),
          "the row is longer than the limit of " + (Framing.MOST_RECORD_BYTES >> 20) + " MB",
          false);
      return;
    }
    parser.begin(chunk);
    for (int at = 0; at < chunk.length(); at = parser.next) {
      readRecord(chunk, at);
    }
    lines.pass(chunk);
  }

  /** The books since the last call. */
  public Tally takeTally() {
    Tally taken = tally;
    taken.wantedFields().addAll(wantedFields);
    taken.seenFields().addAll(fields.seen());
    tally = new Tally();
    return taken;
  }

  private void readRecord(Chunk chunk, int at) {
    fields.clear();
    BadValueException flaw;
    try {
      if (!parser.parse(chunk.bytes(), at, chunk.length())) {
        return;
      }
      flaw = store();
    } catch (BadValueException e) {
      tally.addRead(1);
      reject(chunk, at, parser.next, e.reason(), false);
      return;
    }
    tally.addRead(1);
    if (flaw != null) {
      reject(chunk, at, parser.next, flaw.reason(), true);
    }
  }

  /** Stores the parsed record or throws it away. Returns the error of a value stored as null. */
  private @Nullable BadValueException store() throws BadValueException {
    long time = transforms.time(readTimestamp());
    tally.addTimes(time, time);
    Window window = buckets.windowOf(time);
    if (window == null || !transforms.passesFilter()) {
      tally.add(window == null ? Tally.Outcome.OUTSIDE_INTERVALS : Tally.Outcome.FILTERED, 1);
      return null;
    }
    BadValueException transformFlaw = transforms.computeRest();
    BadValueException valueFlaw = encoder.encode(buckets.truncate(time));
    if (partitionCells != null) {
      checkPartitionValues(partitionCells);
    }
    output.row(window, encoder.bytes(), encoder.keyHash());
    if (transformFlaw == null && valueFlaw == null) {
      tally.add(Tally.Outcome.PROCESSED, 1);
    }
    return transformFlaw == null ? valueFlaw : transformFlaw;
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
          e.reason() + Nearest.hint("field", timestamp.name(), fields.seen()));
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

  private void reject(Chunk chunk, int from, int to, String reason, boolean kept) {
    tally.add(kept ? Tally.Outcome.PROCESSED_WITH_ERROR : Tally.Outcome.UNPARSEABLE, 1);
    int end = chunk.bytes()[to - 1] == '\n' ? Framing.textEnd(chunk.bytes(), from, to) : to;
    String text = new String(chunk.bytes(), from, Math.min(end - from, MOST_REJECT_BYTES), UTF_8);
    Reject reject =
        new Reject(chunk.file().toString(), lines.lineAt(chunk, from), reason, kept, text);
    if (++badRows > spec.maxBadRows()) {
      throw spec.tooManyBadRows(badRows, reject);
    }
    output.reject(reject);
  }
}
