package io.ingot.state;

import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;

/**
 * A hand-written, versioned byte layout. One codec serves Flink's state, its network and its
 * committables. Snapshots store a codec's class name, so a released codec keeps that name and a
 * public constructor without arguments.
 */
public abstract class Codec<T> implements SimpleVersionedSerializer<T>, Serializable {
  private static final long serialVersionUID = 1L;

  private final Class<T> type;
  private final int version;

  protected Codec(Class<T> type, int version) {
    this.type = type;
    this.version = version;
  }

  public abstract void write(T value, DataOutputView out) throws IOException;

  /** Reads what this or an earlier version wrote. */
  public abstract T read(int writtenBy, DataInputView in) throws IOException;

  /** A value that its receiver may keep. Only a lent block is ever changed after it is emitted. */
  public T keep(T value) {
    return value;
  }

  public final Class<T> type() {
    return type;
  }

  public final TypeInformation<T> typeInfo() {
    return new CodecTypeInfo<>(this);
  }

  public final TypeSerializer<T> serializer() {
    return new CodecSerializer<>(this, version);
  }

  @Override
  public final int getVersion() {
    return version;
  }

  @Override
  public final byte[] serialize(T value) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(256);
    write(value, out);
    return out.getCopyOfBuffer();
  }

  @Override
  public final T deserialize(int writtenBy, byte[] bytes) throws IOException {
    checkReadable(writtenBy);
    return readStored(writtenBy, new DataInputDeserializer(bytes));
  }

  /** Like {@link #read}, for bytes that may be damaged. */
  final T readStored(int writtenBy, DataInputView in) throws IOException {
    try {
      return read(writtenBy, in);
    } catch (RuntimeException e) {
      throw new IOException("this state holds a damaged " + type.getSimpleName(), e);
    }
  }

  final void checkReadable(int writtenBy) throws IOException {
    if (writtenBy < 1 || writtenBy > version) {
      throw new IOException(
          "this state holds a "
              + type.getSimpleName()
              + " in format "
              + writtenBy
              + ", but this release reads formats 1 to "
              + version
              + "; restore it with the release that wrote it, or a later one");
    }
  }
}
