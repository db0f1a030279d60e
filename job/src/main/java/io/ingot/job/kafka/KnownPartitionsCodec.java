package io.ingot.job.kafka;

import io.ingot.state.Codec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * The enumerator's state: a count, then each partition as {@link PartitionSplitCodec} writes it.
 * The offset is {@link PartitionDealer#DEALT} for those that a reader has.
 */
public final class KnownPartitionsCodec extends Codec<PartitionSplit[]> {
  private static final long serialVersionUID = 1L;

  public KnownPartitionsCodec() {
    super(PartitionSplit[].class, 1);
  }

  @Override
  public void write(PartitionSplit[] splits, DataOutputView out) throws IOException {
    out.writeInt(splits.length);
    for (PartitionSplit split : splits) {
      new PartitionSplitCodec().write(split, out);
    }
  }

  @Override
  public PartitionSplit[] read(int writtenBy, DataInputView in) throws IOException {
    List<PartitionSplit> splits = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      splits.add(new PartitionSplitCodec().read(writtenBy, in));
    }
    return splits.toArray(PartitionSplit[]::new);
  }
}
