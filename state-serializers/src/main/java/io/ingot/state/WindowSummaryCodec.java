package io.ingot.state;

import static java.util.Objects.requireNonNull;

import io.ingot.core.partition.RangeKey;
import io.ingot.core.partition.WindowSummary;
import io.ingot.core.time.Window;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Window, events, the HLL of its keys, and the sampled range keys with their hashes. */
public final class WindowSummaryCodec extends Codec<WindowSummary> {
  private static final long serialVersionUID = 1L;

  public WindowSummaryCodec() {
    super(WindowSummary.class, 1);
  }

  @Override
  public void write(WindowSummary value, DataOutputView out) throws IOException {
    Wire.writeWindow(value.window(), out);
    out.writeLong(value.events());
    Wire.writeBytes(value.keySketch(), out);
    out.writeInt(value.sample().size());
    for (Map.Entry<Long, RangeKey> sampled : value.sample().entrySet()) {
      out.writeLong(sampled.getKey());
      Wire.writeRangeKey(sampled.getValue(), out);
    }
  }

  @Override
  public WindowSummary read(int writtenBy, DataInputView in) throws IOException {
    Window window = Wire.readWindow(in);
    long events = in.readLong();
    byte[] keySketch = Wire.readBytes(in);
    Map<Long, RangeKey> sample = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      sample.put(in.readLong(), requireNonNull(Wire.readRangeKey(in)));
    }
    return new WindowSummary(window, events, keySketch, sample);
  }
}
