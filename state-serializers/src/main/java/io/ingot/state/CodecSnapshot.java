package io.ingot.state;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** Records in a checkpoint which {@link Codec} wrote some state, and in which version. */
public final class CodecSnapshot<T> implements TypeSerializerSnapshot<T> {
  private @Nullable Codec<T> codec;
  private int writtenBy;

  /** For Flink, which then calls {@link #readSnapshot}. */
  public CodecSnapshot() {}

  CodecSnapshot(Codec<T> codec, int writtenBy) {
    this.codec = codec;
    this.writtenBy = writtenBy;
  }

  @Override
  public int getCurrentVersion() {
    return 1;
  }

  @Override
  public void writeSnapshot(DataOutputView out) throws IOException {
    out.writeUTF(requireNonNull(codec).getClass().getName());
    out.writeInt(writtenBy);
  }

  @Override
  public void readSnapshot(int snapshotVersion, DataInputView in, ClassLoader loader)
      throws IOException {
    Class<Codec<T>> type = InstantiationUtil.resolveClassByName(in, loader, Codec.class);
    codec = InstantiationUtil.instantiate(type);
    writtenBy = in.readInt();
    codec.checkReadable(writtenBy);
  }

  @Override
  public TypeSerializer<T> restoreSerializer() {
    return new CodecSerializer<>(requireNonNull(codec), writtenBy);
  }

  @Override
  public TypeSerializerSchemaCompatibility<T> resolveSchemaCompatibility(
      TypeSerializerSnapshot<T> older) {
    if (!(older instanceof CodecSnapshot<T> that)
        || requireNonNull(that.codec).type() != requireNonNull(codec).type()) {
      return TypeSerializerSchemaCompatibility.incompatible();
    }
    return that.writtenBy == writtenBy
        ? TypeSerializerSchemaCompatibility.compatibleAsIs()
        : TypeSerializerSchemaCompatibility.compatibleAfterMigration();
  }
}
