package io.ingot.job.message;

import io.ingot.core.Messages;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.row.DiscoveredNames;
import io.ingot.job.parse.InputFields;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.parse.KafkaColumns;
import io.ingot.job.parse.RecordParser;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Fills {@link KafkaColumns} from a record. */
final class KafkaFields {
  private final KafkaColumns columns;
  private final InputFields fields;
  private final InputFields keyFields = new InputFields();
  private final @Nullable RecordParser keyParser;
  private final List<Field> inKey = new ArrayList<>();
  private final ByteSink key = new ByteSink();

  KafkaFields(KafkaColumns columns, InputFields fields) {
    this.columns = columns;
    this.fields = fields;
    InputFormat format = columns.keyFormat();
    keyParser = format == null ? null : KafkaRecords.parser(format, keyFields, false);
    if (keyParser != null) {
      keyParser
          .fields()
          .discover(
              name -> inKey.size() < DiscoveredNames.MAX_NAMES, (name, field) -> inKey.add(field));
      keyParser.begin(new byte[0], "a key");
    }
  }

  void fill(ConsumerRecord<byte[], byte[]> record) throws BadValueException {
    set(columns.timestamp(), record.timestamp());
    set(columns.topic(), record.topic());
    if (columns.headerPrefix() != null) {
      for (Header header : record.headers()) {
        set(columns.headerPrefix() + header.key(), header.value() == null ? null : decode(header));
      }
    }
    if (keyParser != null && record.key() != null) {
      keyParser.frame(record.key(), key);
      keyFields.clear();
      if (keyParser.parse(key.array(), 0, key.size())) {
        set(
            columns.key(),
            inKey.stream()
                .filter(field -> !field.isNull())
                .findFirst()
                .map(Field::toObject)
                .orElse(null));
      }
    }
  }

  /** Headers that nothing reads are often binary, so only one that is read must be text. */
  private @Nullable String decode(Header header) throws BadValueException {
    if (fields.offer(columns.headerPrefix() + header.key()) == null) {
      return null;
    }
    try {
      return Charset.forName(columns.headerEncoding())
          .newDecoder()
          .decode(ByteBuffer.wrap(header.value()))
          .toString();
    } catch (CharacterCodingException e) {
      throw new BadValueException(
          "the header "
              + Messages.quote(header.key())
              + " is not valid "
              + columns.headerEncoding());
    }
  }

  private void set(String name, @Nullable Object value) throws BadValueException {
    Field field = fields.offer(name);
    if (field != null) {
      field.set(value);
    }
  }
}
