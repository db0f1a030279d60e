package io.ingot.job.source;

import io.ingot.core.bytes.Bytes;
import io.ingot.sink.storage.Location;
import io.ingot.state.Codec;
import io.ingot.state.Wire;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Chunks go to a chained parser, so this runs only where chaining is switched off. */
public final class ChunkCodec extends Codec<Chunk> {
  private static final long serialVersionUID = 1L;

  public ChunkCodec() {
    super(Chunk.class, 1);
  }

  @Override
  public void write(Chunk chunk, DataOutputView out) throws IOException {
    Wire.writeText(chunk.file().uri(), out);
    out.writeLong(chunk.offset());
    Wire.writeBytes(Arrays.copyOf(chunk.bytes(), chunk.length()), out);
    Wire.writeBytes(chunk.header(), out);
    out.writeBoolean(chunk.oversized());
    out.writeLong(chunk.storedBytes());
  }

  @Override
  public Chunk read(int writtenBy, DataInputView in) throws IOException {
    Location file = new Location(Wire.readText(in));
    long offset = in.readLong();
    byte[] bytes = Wire.readBytes(in);
    return new Chunk(
        file,
        offset,
        Bytes.withSlack(bytes),
        bytes.length,
        Wire.readBytes(in),
        in.readBoolean(),
        in.readLong());
  }
}
