package io.ingot.kafka.record;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.row.DiscoveredNames;
import io.ingot.input.chunk.Framing;
import io.ingot.input.format.MessageFormat;
import io.ingot.input.format.RecordParser;
import io.ingot.input.row.InputFields;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses records' keys. A key stands for the first of its fields that has a value. */
final class KafkaKey {
  private final InputFields fields = new InputFields();
  private final List<Field> found = new ArrayList<>();
  private final ByteSink framed = new ByteSink();
  private final RecordParser parser;

  KafkaKey(MessageFormat format) {
    parser = format.parser(fields, false);
    parser.fields().discover(name -> true, (name, field) -> found.add(field));
    parser.ignoreExtraFields();
    parser.begin(new byte[0], "a key");
  }

  /** Whether earlier keys have had so many names that a new one may find no room. */
  boolean isFull() {
    return found.size() > DiscoveredNames.MAX_NAMES;
  }

  @Nullable Object read(byte[] key) throws BadValueException {
    if (key.length > Framing.MAX_RECORD_BYTES) {
      throw RecordParser.oversized();
    }
    parser.frame(key, framed);
    fields.clear();
    if (!KafkaRecords.parse(parser, framed, 0)) {
      return null;
    }
    BadValueException flaw = fields.firstFlaw();
    if (flaw != null) {
      throw flaw;
    }
    return found.stream()
        .filter(field -> !field.isNull())
        .findFirst()
        .map(Field::toObject)
        .orElse(null);
  }
}
