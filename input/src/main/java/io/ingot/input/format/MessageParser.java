package io.ingot.input.format;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.BadValueException;
import io.ingot.input.row.FlattenSpec;
import io.ingot.input.row.Flattener;
import io.ingot.input.row.InputFields;
import io.ingot.input.row.RecordFields;
import java.nio.ByteBuffer;

/** A format in which one Kafka record is one row of typed values. */
public abstract class MessageParser extends RecordParser {
  private static final int ID_BYTES = 1 + Integer.BYTES;

  protected final InputFields roots;
  private final Flattener flattener;

  protected MessageParser(FlattenSpec flatten, InputFields roots) {
    this.roots = roots;
    flattener = Flattener.ofValues(flatten, roots);
  }

  protected abstract void decode(ByteBuffer message) throws BadValueException;

  /** Reads the byte that marks a message's framing, and its schema's id. */
  protected static int schemaId(ByteBuffer message, int marker) throws BadValueException {
    if (message.remaining() < ID_BYTES || message.get() != marker) {
      throw new BadValueException(
          "the record does not start with the byte " + marker + " and a schema's id");
    }
    return message.getInt();
  }

  @Override
  public final RecordFields fields() {
    return flattener;
  }

  @Override
  public final void frame(byte[] value, ByteSink out) {
    out.clear();
    out.write(value);
  }

  @Override
  public final boolean parse(byte[] bytes, int from, int to) throws BadValueException {
    next = to;
    decode(ByteBuffer.wrap(bytes, from, to - from));
    flattener.flatten();
    return true;
  }
}
