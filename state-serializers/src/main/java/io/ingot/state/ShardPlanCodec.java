package io.ingot.state;

import static java.util.Objects.requireNonNull;

import io.ingot.core.partition.RangeKey;
import io.ingot.core.partition.ShardPlan;
import io.ingot.core.time.Window;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Window, shard count, range boundaries and commit group. */
public final class ShardPlanCodec extends Codec<ShardPlan> {
  private static final long serialVersionUID = 1L;

  public ShardPlanCodec() {
    super(ShardPlan.class, 1);
  }

  @Override
  public void write(ShardPlan value, DataOutputView out) throws IOException {
    Wire.writeWindow(value.window(), out);
    out.writeInt(value.shards());
    out.writeInt(value.boundaries().size());
    for (RangeKey boundary : value.boundaries()) {
      Wire.writeRangeKey(boundary, out);
    }
    Wire.writeGroup(value.group(), out);
  }

  @Override
  public ShardPlan read(int writtenBy, DataInputView in) throws IOException {
    Window window = Wire.readWindow(in);
    int shards = in.readInt();
    List<RangeKey> boundaries = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      boundaries.add(requireNonNull(Wire.readRangeKey(in)));
    }
    return new ShardPlan(window, shards, boundaries, Wire.readGroup(in));
  }
}
