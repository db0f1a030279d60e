package io.ingot.state;

import io.ingot.core.commit.Commit;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * The table (since format 2), the sequence number, the files' format version, their number, then
 * each file.
 */
public final class CommitCodec extends Codec<Commit> {
  private static final long serialVersionUID = 1L;

  public CommitCodec() {
    super(Commit.class, 2);
  }

  @Override
  public void write(Commit value, DataOutputView out) throws IOException {
    SegmentFileCodec files = new SegmentFileCodec();
    out.writeInt(value.table());
    out.writeLong(value.sequence());
    out.writeInt(files.getVersion());
    Wire.writeList(value.files(), files::write, out);
  }

  @Override
  public Commit read(int writtenBy, DataInputView in) throws IOException {
    SegmentFileCodec codec = new SegmentFileCodec();
    int table = writtenBy == 1 ? 0 : in.readInt();
    long sequence = in.readLong();
    int fileVersion = in.readInt();
    codec.checkReadable(fileVersion);
    return new Commit(table, sequence, Wire.readList(from -> codec.read(fileVersion, from), in));
  }
}
