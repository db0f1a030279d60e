package io.ingot.job.kafka;

import io.ingot.state.Codec;
import io.ingot.state.Wire;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.kafka.common.TopicPartition;

/** Topic, partition and offset. */
public final class PartitionSplitCodec extends Codec<PartitionSplit> {
  private static final long serialVersionUID = 1L;

  public PartitionSplitCodec() {
    super(PartitionSplit.class, 1);
  }

  @Override
  public void write(PartitionSplit split, DataOutputView out) throws IOException {
    Wire.writeText(split.partition().topic(), out);
    out.writeInt(split.partition().partition());
    out.writeLong(split.offset());
  }

  @Override
  public PartitionSplit read(int writtenBy, DataInputView in) throws IOException {
    return new PartitionSplit(new TopicPartition(Wire.readText(in), in.readInt()), in.readLong());
  }
}
