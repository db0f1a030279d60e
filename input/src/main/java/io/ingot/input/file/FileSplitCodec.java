package io.ingot.input.file;

import io.ingot.io.storage.Location;
import io.ingot.state.Codec;
import io.ingot.state.Wire;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.InstantiationUtil;

/**
 * The file's name, start, end, whether it is aligned, and its stored bytes. Format 2 adds the file
 * as the job graph holds it, so that a new kind of source needs no change here. No checkpoint
 * stores that part, as files are read in Flink's batch mode.
 */
public final class FileSplitCodec extends Codec<FileSplit> {
  private static final long serialVersionUID = 1L;

  public FileSplitCodec() {
    super(FileSplit.class, 2);
  }

  @Override
  public void write(FileSplit split, DataOutputView out) throws IOException {
    Wire.writeText(split.file().location().uri(), out);
    out.writeLong(split.start());
    out.writeLong(split.end());
    out.writeBoolean(split.aligned());
    out.writeLong(split.bytes());
    Wire.writeBytes(InstantiationUtil.serializeObject(split.file()), out);
  }

  @Override
  public FileSplit read(int writtenBy, DataInputView in) throws IOException {
    Location location = new Location(Wire.readText(in));
    long start = in.readLong();
    long end = in.readLong();
    boolean aligned = in.readBoolean();
    long bytes = in.readLong();
    InputFile file = writtenBy == 1 ? new InputFile(location) : readFile(in);
    return new FileSplit(file, start, end, aligned, bytes);
  }

  private static InputFile readFile(DataInputView in) throws IOException {
    try {
      return InstantiationUtil.deserializeObject(
          Wire.readBytes(in), InputFile.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IOException("a split is of a source that this job lacks", e);
    }
  }
}
