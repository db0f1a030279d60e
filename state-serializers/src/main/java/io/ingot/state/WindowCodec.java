package io.ingot.state;

import io.ingot.core.time.Window;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Start, end and firing time. */
public final class WindowCodec extends Codec<Window> {
  private static final long serialVersionUID = 1L;

  public WindowCodec() {
    super(Window.class, 1);
  }

  @Override
  public void write(Window value, DataOutputView out) throws IOException {
    Wire.writeWindow(value, out);
  }

  @Override
  public Window read(int writtenBy, DataInputView in) throws IOException {
    return Wire.readWindow(in);
  }
}
