package io.ingot.state;

import io.ingot.core.partition.ShardBlock;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Shard and rows. The version covers the layout of the rows too. */
public final class ShardBlockCodec extends Codec<ShardBlock> {
  private static final long serialVersionUID = 1L;

  public ShardBlockCodec() {
    super(ShardBlock.class, 2);
  }

  @Override
  public void write(ShardBlock value, DataOutputView out) throws IOException {
    Wire.writeShard(value.shard(), out);
    Wire.writeBlock(value.block(), out);
  }

  @Override
  public ShardBlock read(int writtenBy, DataInputView in) throws IOException {
    return new ShardBlock(Wire.readShard(writtenBy, in), Wire.readBlock(in));
  }

  @Override
  public ShardBlock keep(ShardBlock value) {
    return new ShardBlock(value.shard(), value.block().kept());
  }
}
