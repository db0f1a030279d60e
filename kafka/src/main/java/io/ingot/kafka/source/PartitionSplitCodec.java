package io.ingot.kafka.source;

import io.ingot.state.Codec;
import io.ingot.state.Wire;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Topic, partition and offset. From version 2 on, the other parts of the {@link Position} follow in
 * their order, each after a byte that says whether it is there.
 */
public final class PartitionSplitCodec extends Codec<PartitionSplit> {
  private static final long serialVersionUID = 1L;

  public PartitionSplitCodec() {
    super(PartitionSplit.class, 2);
  }

  @Override
  public void write(PartitionSplit split, DataOutputView out) throws IOException {
    Position position = split.position();
    writePartition(split.partition(), out);
    out.writeLong(position.offset());
    writeNumber(position.leaderEpoch(), out);
    TopicId id = position.topicId();
    out.writeBoolean(id != null);
    if (id != null) {
      Wire.writeText(id.cluster(), out);
      out.writeBoolean(id.uuid() != null);
      if (id.uuid() != null) {
        Wire.writeText(id.uuid(), out);
      }
    }
    writeNumber(position.retiredAt(), out);
    writeNumber(position.replacedAt(), out);
  }

  @Override
  public PartitionSplit read(int writtenBy, DataInputView in) throws IOException {
    TopicPartition partition = readPartition(in);
    long offset = in.readLong();
    if (writtenBy == 1) {
      return new PartitionSplit(partition, Position.ofOffset(offset));
    }
    Long epoch = readNumber(in);
    TopicId id =
        in.readBoolean()
            ? new TopicId(Wire.readText(in), in.readBoolean() ? Wire.readText(in) : null)
            : null;
    return new PartitionSplit(
        partition,
        new Position(
            offset, epoch == null ? null : epoch.intValue(), id, readNumber(in), readNumber(in)));
  }

  static void writePartition(TopicPartition partition, DataOutputView out) throws IOException {
    Wire.writeText(partition.topic(), out);
    out.writeInt(partition.partition());
  }

  static TopicPartition readPartition(DataInputView in) throws IOException {
    return new TopicPartition(Wire.readText(in), in.readInt());
  }

  static void writeNumber(@Nullable Number number, DataOutputView out) throws IOException {
    out.writeBoolean(number != null);
    if (number != null) {
      out.writeLong(number.longValue());
    }
  }

  static @Nullable Long readNumber(DataInputView in) throws IOException {
    return in.readBoolean() ? in.readLong() : null;
  }
}
