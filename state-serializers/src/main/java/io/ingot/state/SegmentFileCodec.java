package io.ingot.state;

import io.ingot.core.commit.SegmentFile;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Shard, address, sizes and the target's details. */
public final class SegmentFileCodec extends Codec<SegmentFile> {
  private static final long serialVersionUID = 1L;

  public SegmentFileCodec() {
    super(SegmentFile.class, 2);
  }

  @Override
  public void write(SegmentFile value, DataOutputView out) throws IOException {
    Wire.writeShard(value.shard(), out);
    Wire.writeText(value.uri(), out);
    out.writeLong(value.bytes());
    out.writeLong(value.rows());
    out.writeLong(value.events());
    Wire.writeText(value.details(), out);
  }

  @Override
  public SegmentFile read(int writtenBy, DataInputView in) throws IOException {
    return new SegmentFile(
        Wire.readShard(writtenBy, in),
        Wire.readText(in),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        Wire.readText(in));
  }
}
