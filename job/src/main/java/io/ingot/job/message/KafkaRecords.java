package io.ingot.job.message;

import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.audit.Reject;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.BadValueException;
import io.ingot.job.parse.InputFields;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.RecordParser;
import io.ingot.job.parse.Records;
import io.ingot.job.parse.RowReader;
import io.ingot.job.source.Framing;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads Kafka's records. One of text may hold several rows. */
public final class KafkaRecords implements Records<ConsumerRecord<byte[], byte[]>>, RowReader.Row {
  private final RecordParser parser;
  private final RowReader rows;
  private final @Nullable KafkaFields around;
  private final boolean isText;
  private final ByteSink framed = new ByteSink();
  private ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("", 0, 0, null, null);
  private int at;
  private int end;

  public KafkaRecords(ReadSpec spec, RowReader.Output output) {
    InputFields fields = new InputFields();
    parser = parser(spec.format(), fields, spec.timeColumn().missingValue() == null);
    isText = spec.format() instanceof InputFormat.Text;
    around = spec.kafkaColumns() == null ? null : new KafkaFields(spec.kafkaColumns(), fields);
    rows = new RowReader(spec, fields, parser.fields(), output);
    parser.begin(new byte[0], "the topic");
  }

  static RecordParser parser(InputFormat format, InputFields fields, boolean skipsEmptyRows) {
    if (format instanceof InputFormat.Avro avro) {
      return new AvroMessages(avro, fields);
    }
    return format instanceof InputFormat.Protobuf protobuf
        ? new ProtobufMessages(protobuf, fields)
        : RecordParser.of((InputFormat.Text) format, fields, skipsEmptyRows);
  }

  @Override
  public RowReader rows() {
    return rows;
  }

  /** A record without a value marks a deletion, and is no row. */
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
    }
  }

  private boolean isOversized() {
    return record.value().length > Framing.MOST_RECORD_BYTES;
  }

  @Override
  public boolean fill() throws BadValueException {
    end = framed.size();
    if (isOversized()) {
      throw RecordParser.oversized();
    }
    try {
      if (around != null) {
        around.fill(record);
      }
      try {
        return parser.parse(framed.array(), at, framed.size());
      } finally {
        end = parser.next() > at ? parser.next() : end;
      }
    } catch (IngotException e) {
      if (e.getCause() instanceof IOException) {
        throw e;
      }
      // Such as one discovered column too many. A topic cannot be edited, so this must not stop it.
      end = framed.size();
      throw new BadValueException(requireNonNull(e.getMessage()));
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
