package io.ingot.kafka.source;

import io.ingot.state.Codec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.kafka.common.TopicPartition;

/**
 * A count and the unassigned splits, as the same version of {@link PartitionSplitCodec} writes
 * them, then a count and the assigned partitions. Version 1 has the first list alone, in which an
 * assigned partition has a negative offset.
 */
public final class KnownPartitionsCodec extends Codec<KnownPartitions> {
  private static final long serialVersionUID = 1L;

  public KnownPartitionsCodec() {
    super(KnownPartitions.class, 2);
  }

  @Override
  public void write(KnownPartitions known, DataOutputView out) throws IOException {
    out.writeInt(known.unassigned().size());
    for (PartitionSplit split : known.unassigned()) {
      new PartitionSplitCodec().write(split, out);
    }
    out.writeInt(known.assigned().size());
    for (TopicPartition partition : known.assigned()) {
      PartitionSplitCodec.writePartition(partition, out);
    }
  }

  @Override
  public KnownPartitions read(int writtenBy, DataInputView in) throws IOException {
    Set<TopicPartition> assigned = new HashSet<>();
    List<PartitionSplit> unassigned = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      PartitionSplit split = new PartitionSplitCodec().read(writtenBy, in);
      if (split.position().offset() < 0) {
        assigned.add(split.partition());
      } else {
        unassigned.add(split);
      }
    }
    for (int left = writtenBy == 1 ? 0 : in.readInt(); left > 0; left--) {
      assigned.add(PartitionSplitCodec.readPartition(in));
    }
    return new KnownPartitions(assigned, unassigned);
  }
}
