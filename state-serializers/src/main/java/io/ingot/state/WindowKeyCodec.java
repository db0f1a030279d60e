package io.ingot.state;

import io.ingot.core.partition.WindowKey;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Window, index and placement. BATCH mode sorts by these bytes. */
public final class WindowKeyCodec extends Codec<WindowKey> {
  private static final long serialVersionUID = 1L;

  public WindowKeyCodec() {
    super(WindowKey.class, 1);
  }

  @Override
  public void write(WindowKey value, DataOutputView out) throws IOException {
    Wire.writeWindow(value.window(), out);
    out.writeInt(value.index());
    out.writeInt(value.placement());
  }

  @Override
  public WindowKey read(int writtenBy, DataInputView in) throws IOException {
    return new WindowKey(Wire.readWindow(in), in.readInt(), in.readInt());
  }
}
