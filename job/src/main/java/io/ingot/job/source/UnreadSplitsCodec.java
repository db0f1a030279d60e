package io.ingot.job.source;

import io.ingot.input.file.FileSplit;
import io.ingot.input.file.FileSplitCodec;
import io.ingot.state.Codec;
import io.ingot.state.Wire;
import java.io.IOException;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** The enumerator's state: the splits' format version, their number, then each split. */
public final class UnreadSplitsCodec extends Codec<FileSplit[]> {
  private static final long serialVersionUID = 1L;

  public UnreadSplitsCodec() {
    super(FileSplit[].class, 1);
  }

  @Override
  public void write(FileSplit[] splits, DataOutputView out) throws IOException {
    FileSplitCodec codec = new FileSplitCodec();
    out.writeInt(codec.getVersion());
    Wire.writeList(
        List.of(splits), (split, to) -> Wire.writeBytes(codec.serialize(split), to), out);
  }

  @Override
  public FileSplit[] read(int writtenBy, DataInputView in) throws IOException {
    FileSplitCodec codec = new FileSplitCodec();
    int splitVersion = in.readInt();
    return Wire.readList(from -> codec.deserialize(splitVersion, Wire.readBytes(from)), in)
        .toArray(FileSplit[]::new);
  }
}
