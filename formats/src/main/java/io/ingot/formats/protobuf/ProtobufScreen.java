package io.ingot.formats.protobuf;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import io.ingot.core.Messages;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Utf8;
import io.ingot.core.field.BadValueException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes the top-level fields that hold text other than UTF-8 out of a message, before the library
 * sees it. The library would refuse the whole message, or in proto2 change the text. It also has no
 * limit on the objects that it makes.
 */
final class ProtobufScreen {
  /** Two bytes on the wire can take some hundreds in memory. */
  private static final int MAX_VALUES = 250_000;

  /** The library's own limit. */
  private static final int MAX_DEPTH = 100;

  private final ByteSink kept = new ByteSink();
  private final Map<FieldDescriptor, BadValueException> flaws = new HashMap<>();
  private byte[] bytes = {};
  private int start;
  private int values;

  /** Returns the rest of a message, which is valid until the next call. */
  CodedInputStream screen(Descriptor type, byte[] message, int from, int to) throws IOException {
    bytes = message;
    start = from;
    values = 0;
    kept.clear();
    flaws.clear();
    CodedInputStream in = CodedInputStream.newInstance(message, from, to - from);
    while (!in.isAtEnd()) {
      int fieldStart = in.getTotalBytesRead();
      int tag = in.readTag();
      FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      if (scanValue(field, tag, in, 0) || field == null) {
        kept.write(message, from + fieldStart, in.getTotalBytesRead() - fieldStart);
      } else {
        flaws.put(
            field,
            new BadValueException(
                "the text in " + Messages.quote(field.getName()) + " is not valid UTF-8"));
      }
    }
    return CodedInputStream.newInstance(kept.array(), 0, kept.size());
  }

  /** The fields that were taken out of the last message, and why. */
  Map<FieldDescriptor, BadValueException> flaws() {
    return flaws;
  }

  /** Reads past a value, and returns whether all text in it is valid. */
  private boolean scanValue(
      @Nullable FieldDescriptor field, int tag, CodedInputStream in, int depth) throws IOException {
    if (++values > MAX_VALUES) {
      throw new IOException("it has more than " + Messages.number(MAX_VALUES) + " values");
    } else if (depth > MAX_DEPTH) {
      throw new IOException("it is nested more than " + MAX_DEPTH + " deep");
    }
    FieldDescriptor.Type type = field == null ? null : field.getType();
    boolean delimited = WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED;
    if (WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_START_GROUP) {
      return scanFields(
          field != null && type == FieldDescriptor.Type.GROUP ? field.getMessageType() : null,
          in,
          depth + 1);
    } else if (delimited && field != null && type == FieldDescriptor.Type.MESSAGE) {
      int outer = in.pushLimit(in.readRawVarint32());
      boolean valid = scanFields(field.getMessageType(), in, depth + 1);
      in.checkLastTagWas(0);
      in.popLimit(outer);
      return valid;
    } else if (delimited && type == FieldDescriptor.Type.STRING) {
      int length = in.readRawVarint32();
      int from = start + in.getTotalBytesRead();
      in.skipRawBytes(length);
      return Utf8.isValid(bytes, from, from + length);
    } else if (!in.skipField(tag)) {
      throw new IOException("it ends a group that it has not begun");
    }
    return true;
  }

  private boolean scanFields(@Nullable Descriptor type, CodedInputStream in, int depth)
      throws IOException {
    boolean valid = true;
    for (int tag = in.readTag();
        tag != 0 && WireFormat.getTagWireType(tag) != WireFormat.WIRETYPE_END_GROUP;
        tag = in.readTag()) {
      FieldDescriptor field =
          type == null ? null : type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      valid &= scanValue(field, tag, in, depth);
    }
    return valid;
  }
}
