package io.ingot.job.parse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.audit.Reject;
import io.ingot.core.audit.Tally;
import io.ingot.core.bytes.ByteSink;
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
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Takes each record of a file or a topic all the way to a binary row, and keeps the books on every
 * one.
 */
public final class RowReader {
  private static final int MOST_REJECT_BYTES = 64 << 10;

  /** Takes what the records become. */
  public interface Output {
    /** Whether a row of this time is wanted at all. */
    boolean accepts(long time);

    /** Takes the row at the start of an array that is only lent. */
    void row(Window bucket, long time, byte[] row, long keyHash);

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

  private final @Nullable KafkaFields kafkaFields;
  private final ByteSink framed = new ByteSink();

  /** What is being read: one of the two. */
  private @Nullable Chunk chunk;

  private @Nullable ConsumerRecord<byte[], byte[]> message;

  private Tally tally = new Tally();
  private long badRows;

  public RowReader(ReadSpec spec, Output output) {
    this.spec = spec;
    this.output = output;
    Consumer<String> warnings = warning -> tally.warnings().add(warning);
    boolean needsTimestamp = spec.timeColumn().missingValue() == null;
    parser = RecordParser.of(spec.format(), fields, needsTimestamp);
    kafkaFields = spec.kafkaColumns() == null ? null : new KafkaFields(spec.kafkaColumns(), fields);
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

  public void read(Chunk next) {
    chunk = next;
    if (next.oversized()) {
      rejectOversized(next.bytes(), next.length());
      return;
    }
    parser.begin(next.header(), next.file());
    readRecords(next.bytes(), next.length());
    lines.pass(next);
  }

  /** A record without a value marks a deletion, and is no row. */
  public void read(ConsumerRecord<byte[], byte[]> next) {
    if (message == null) {
      parser.begin(new byte[0], next.topic());
    }
    message = next;
    if (next.value() != null && next.value().length > Framing.MOST_RECORD_BYTES) {
      rejectOversized(next.value(), next.value().length);
    } else if (next.value() != null) {
      parser.frame(next.value(), framed);
      readRecords(framed.array(), framed.size());
    }
  }

  private void rejectOversized(byte[] bytes, int length) {
    tally.addRead(1);
    reject(
        bytes,
        0,
        length,
        "the row is longer than the limit of " + (Framing.MOST_RECORD_BYTES >> 20) + " MB",
        false);
  }

  private void readRecords(byte[] bytes, int length) {
    for (int at = 0; at < length; at = parser.next) {
      readRecord(bytes, at, length);
    }
  }

  /** The books since the last call. */
  public Tally takeTally() {
    Tally taken = tally;
    taken.wantedFields().addAll(wantedFields);
    taken.seenFields().addAll(fields.seen());
    tally = new Tally();
    return taken;
  }

  private void readRecord(byte[] bytes, int at, int end) {
    fields.clear();
    BadValueException flaw;
    try {
      if (!parse(bytes, at, end)) {
        return;
      }
      flaw = store();
    } catch (BadValueException e) {
      tally.addRead(1);
      reject(bytes, at, parser.next, e.reason(), false);
      return;
    }
    tally.addRead(1);
    if (flaw != null) {
      reject(bytes, at, parser.next, flaw.reason(), true);
    }
  }

  private boolean parse(byte[] bytes, int at, int end) throws BadValueException {
    if (message == null) {
      return parser.parse(bytes, at, end);
    }
    parser.next = end;
    try {
      if (kafkaFields != null) {
        kafkaFields.fill(message);
      }
      return parser.parse(bytes, at, end);
    } catch (IngotException e) {
      // Such as one discovered column too many. A topic cannot be edited, so this must not stop it.
      parser.next = end;
      throw new BadValueException(requireNonNull(e.getMessage()));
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
    output.row(window, time, encoder.bytes(), encoder.keyHash());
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

  private void reject(byte[] bytes, int from, int to, String reason, boolean kept) {
    tally.add(kept ? Tally.Outcome.PROCESSED_WITH_ERROR : Tally.Outcome.UNPARSEABLE, 1);
    int end = bytes[to - 1] == '\n' ? Framing.textEnd(bytes, from, to) : to;
    String text = new String(bytes, from, Math.min(end - from, MOST_REJECT_BYTES), UTF_8);
    Reject reject =
        message == null
            ? new Reject(
                requireNonNull(chunk).file().toString(),
                Reject.IN_FILE,
                lines.lineAt(chunk, from),
                reason,
                kept,
                text)
            : new Reject(
                message.topic(), message.partition(), message.offset(), reason, kept, text);
    if (++badRows > spec.maxBadRows()) {
      throw spec.tooManyBadRows(badRows, reject);
    }
    output.reject(reject);
  }
}
