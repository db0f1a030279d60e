package io.ingot.kafka.record;

import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.audit.Reject;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.input.chunk.Framing;
import io.ingot.input.format.DecoderUnavailableException;
import io.ingot.input.format.MessageFormat;
import io.ingot.input.format.RecordParser;
import io.ingot.input.row.InputFields;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import io.ingot.job.plan.KafkaColumns;
import java.util.Arrays;
import java.util.Base64;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads Kafka's records. One of text may hold several rows. */
public final class KafkaRecords implements Records<ConsumerRecord<byte[], byte[]>>, RowReader.Row {
  private final InputFields fields = new InputFields();
  private final RecordParser parser;
  private final RowReader rows;
  private final @Nullable KafkaFields around;
  private final @Nullable Field requiredTime;
  private final boolean isText;
  private final ByteSink framed = new ByteSink();
  private ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("", 0, 0, null, null);
  private int at;
  private int end;

  public KafkaRecords(
      MessageFormat format, @Nullable KafkaColumns columns, RowSpec spec, RowReader.Output output) {
    parser = format.parser(fields, spec.timeColumn().missingValue() == null);
    isText = format.isText();
    rows = new RowReader(spec, fields, parser.fields(), output);
    requiredTime =
        spec.timeColumn().missingValue() == null
            ? parser.fields().field(spec.timeColumn().column())
            : null;
    around = columns == null ? null : new KafkaFields(columns, fields);
    parser.begin(new byte[0], "the topic");
  }

  @Override
  public RowReader rows() {
    return rows;
  }

  @Override
  public void read(ConsumerRecord<byte[], byte[]> next) {
    record = next;
    if (next.value() != null) {
      parser.frame(isOversized() ? Arrays.copyOf(next.value(), 1000) : next.value(), framed);
      at = 0;
      do {
        rows.take(this);
        at = end;
      } while (at < framed.size());
    } else if (around != null) {
      framed.clear();
      at = 0;
      rows.take(this);
    }
  }

  private boolean isOversized() {
    return record.value().length > Framing.MAX_RECORD_BYTES;
  }

  @Override
  public boolean fill() throws BadValueException {
    end = framed.size();
    if (record.value() != null && isOversized()) {
      throw RecordParser.oversized();
    }
    if (around != null) {
      around.fill(record);
    }
    if (record.value() == null) {
      return fillTombstone();
    }
    try {
      return parse(parser, framed, at);
    } finally {
      end = parser.next() > at ? Math.min(parser.next(), end) : end;
    }
  }

  /**
   * A record without a value marks a deletion. As in Druid, the fields around it make a row. Where
   * only values hold a time it is no row, and not a bad one either.
   */
  private boolean fillTombstone() {
    parser.fields().clearComputed();
    return requiredTime == null || !requiredTime.isNull() || fields.firstFlaw() != null;
  }

  /**
   * A topic cannot be edited, so whatever a parser or its library throws at a record makes a bad
   * row. Only a schema registry that cannot be used fails the job.
   */
  static boolean parse(RecordParser parser, ByteSink bytes, int from) throws BadValueException {
    try {
      return parser.parse(bytes.array(), from, bytes.size());
    } catch (DecoderUnavailableException e) {
      throw e;
    } catch (IngotException e) {
      throw new BadValueException(requireNonNull(e.getMessage()));
    } catch (RuntimeException e) {
      throw new BadValueException("cannot read the record: " + Messages.cause(e));
    } catch (StackOverflowError e) {
      throw new BadValueException("the record is too long or too deeply nested for its format");
    }
  }

  @Override
  public Reject reject(String reason, boolean kept) {
    byte[] shown = isText ? framed.array() : Base64.getEncoder().encode(framed.toByteArray());
    return new Reject(
        record.topic(),
        record.partition(),
        record.offset(),
        reason,
        kept,
        RecordParser.text(shown, at, isText ? end : shown.length));
  }
}
