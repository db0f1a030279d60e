package io.ingot.formats.avro;

import static java.util.Objects.requireNonNull;

import io.ingot.core.Messages;
import io.ingot.core.field.BadValueException;
import io.ingot.formats.registry.SchemaRegistry;
import io.ingot.input.format.MessageParser;
import io.ingot.input.row.InputFields;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Avro records, bare or after the id of their schema. */
final class AvroMessages extends MessageParser {
  private final AvroFormat format;
  private final @Nullable SchemaRegistry registry;
  private final Map<Integer, AvroFields> byId = new HashMap<>();
  private @Nullable BinaryDecoder decoder;

  AvroMessages(AvroFormat format, InputFields roots) {
    super(format.flatten(), roots);
    this.format = format;
    registry = format.registry() == null ? null : new SchemaRegistry(format.registry());
  }

  @Override
  protected void decode(ByteBuffer message) throws BadValueException {
    int id =
        format.schemas().containsKey(AvroFormat.NO_ID)
            ? AvroFormat.NO_ID
            : schemaId(message, registry == null ? 1 : 0);
    AvroFields fields = byId.get(id);
    if (fields == null) {
      fields = fieldsOf(id);
      byId.put(id, fields);
    }
    decoder =
        DecoderFactory.get()
            .binaryDecoder(
                message.array(),
                message.arrayOffset() + message.position(),
                message.remaining(),
                decoder);
    BadValueException flaw;
    try {
      flaw = fields.read(decoder);
      // Avro has no marks of its own, so this is the only sign of a record that has another schema.
      if (!decoder.isEnd()) {
        throw new IOException("bytes are left over");
      }
    } catch (IOException | RuntimeException e) {
      throw new BadValueException(
          "the record does not fit its Avro schema: "
              + (e instanceof EOFException ? "it ends too early" : Messages.cause(e)));
    }
    if (flaw != null) {
      throw flaw;
    }
  }

  private AvroFields fieldsOf(int id) throws BadValueException {
    String inline = format.schemas().get(id);
    if (registry == null && inline == null) {
      throw new BadValueException("the spec has no schema with the id " + id);
    }
    SchemaRegistry.Entry schema =
        registry == null
            ? new SchemaRegistry.Entry(requireNonNull(inline), Map.of())
            : registry.byId(id, "AVRO");
    try {
      Schema.Parser parser = AvroFields.parser();
      schema.references().values().forEach(parser::parse);
      return new AvroFields(parser.parse(schema.text()), format, roots);
    } catch (IOException | AvroRuntimeException e) {
      throw new BadValueException("cannot use the schema " + id + ": " + Messages.cause(e));
    }
  }
}
