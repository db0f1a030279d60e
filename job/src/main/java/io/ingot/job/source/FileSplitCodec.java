package io.ingot.job.source;

import io.ingot.sink.storage.Location;
import io.ingot.state.Codec;
import io.ingot.state.Wire;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** File, start, end, whether it is aligned, and its stored bytes. */
public final class FileSplitCodec extends Codec<FileSplit> {
  private static final long serialVersionUID = 1L;

  public FileSplitCodec() {
    super(FileSplit.class, 1);
  }

  @Override
  public void write(FileSplit split, DataOutputView out) throws IOException {
    Wire.writeText(split.file().location().uri(), out);
    out.writeLong(split.start());
    out.writeLong(split.end());
    out.writeBoolean(split.aligned());
    out.writeLong(split.bytes());
  }

  @Override
  public FileSplit read(int writtenBy, DataInputView in) throws IOException {
    return new FileSplit(
        new InputFile(new Location(Wire.readText(in))),
        in.readLong(),
        in.readLong(),
        in.readBoolean(),
        in.readLong());
  }
}
