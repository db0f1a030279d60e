package io.ingot.kafka.record;

import io.ingot.core.Messages;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.input.format.MessageFormat;
import io.ingot.input.row.InputFields;
import io.ingot.job.plan.KafkaColumns;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Fills {@link KafkaColumns} from a record. A key or header that cannot be read spoils its own
 * field, and does not matter if nothing reads that.
 */
final class KafkaFields {
  private final KafkaColumns columns;
  private final InputFields fields;
  private final CharsetDecoder headerDecoder;
  private final @Nullable String partition;
  private final @Nullable String offset;
  private @Nullable KafkaKey keys;

  /** The spec must have asked for its fields by now. */
  KafkaFields(KafkaColumns columns, InputFields fields) {
    this.columns = columns;
    this.fields = fields;
    headerDecoder = Charset.forName(columns.headerEncoding()).newDecoder();
    partition = ifAskedFor(columns.partition(), "kafka.partition");
    offset = ifAskedFor(columns.offset(), "kafka.offset");
  }

  /**
   * Older releases of Druid lack these fields, so a spec that never mentions them does not expect
   * them. As discovered dimensions they would keep all rows from rolling up.
   */
  private @Nullable String ifAskedFor(@Nullable String given, String byDefault) {
    return given == null && fields.isWanted(byDefault) ? byDefault : given;
  }

  void fill(ConsumerRecord<byte[], byte[]> record) throws BadValueException {
    set(columns.timestamp(), record.timestamp());
    set(columns.topic(), record.topic());
    if (partition != null) {
      set(partition, record.partition());
    }
    if (offset != null) {
      set(offset, record.offset());
    }
    if (columns.headerPrefix() != null) {
      for (Header header : record.headers()) {
        setHeader(header);
      }
    }
    if (columns.keyFormat() != null && record.key() != null) {
      setKey(columns.keyFormat(), record.key());
    }
  }

  private void setHeader(Header header) throws BadValueException {
    Field field = fields.offer(columns.headerPrefix() + header.key());
    if (field == null) {
      return;
    }
    byte[] value = header.value();
    try {
      field.set(value == null ? null : headerDecoder.decode(ByteBuffer.wrap(value)).toString());
    } catch (CharacterCodingException e) {
      fields.spoil(
          field,
          new BadValueException(
              "the header "
                  + Messages.quote(header.key())
                  + " is not valid "
                  + columns.headerEncoding()));
    }
  }

  private void setKey(MessageFormat format, byte[] key) {
    Field field = fields.offer(columns.key());
    if (field == null) {
      return;
    }
    if (keys == null || keys.isFull()) {
      keys = new KafkaKey(format);
    }
    try {
      field.set(keys.read(key));
    } catch (BadValueException e) {
      fields.spoil(field, new BadValueException("the record's key is bad: " + e.reason()));
    }
  }

  private void set(String name, Object value) throws BadValueException {
    Field field = fields.offer(name);
    if (field != null) {
      field.set(value);
    }
  }
}
