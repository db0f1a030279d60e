package io.ingot.druid;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.row.DiscoveredNames;
import io.ingot.core.row.RowEncoder;
import io.ingot.core.schema.Schema;
import java.util.HashMap;
import java.util.Map;

/** Binary rows from maps of values. */
public final class TestRows {
  private final Map<String, Field> fields = new HashMap<>();
  private final RowEncoder encoder;

  public TestRows(Schema schema) {
    encoder = new RowEncoder(schema, new FieldRow(this::field), false, new DiscoveredNames());
  }

  private Field field(String name) {
    return fields.computeIfAbsent(name, Field::new);
  }

  /** The row at the start of an array that the next call reuses. */
  public byte[] encode(long time, Map<String, Object> values) throws BadValueException {
    fields.values().forEach(Field::setNull);
    for (Map.Entry<String, Object> value : values.entrySet()) {
      field(value.getKey()).set(value.getValue());
      encoder.discover(value.getKey(), field(value.getKey()));
    }
    assertThat(encoder.encode(time)).isNull();
    return encoder.bytes();
  }
}
