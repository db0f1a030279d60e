package io.ingot.state;

import io.ingot.core.partition.SlotBlock;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Window, slot and rows. The version covers the layout of the rows too. */
public final class SlotBlockCodec extends Codec<SlotBlock> {
  private static final long serialVersionUID = 1L;

  public SlotBlockCodec() {
    super(SlotBlock.class, 1);
  }

  @Override
  public void write(SlotBlock value, DataOutputView out) throws IOException {
    Wire.writeWindow(value.window(), out);
    out.writeInt(value.slot());
    Wire.writeBlock(value.block(), out);
  }

  @Override
  public SlotBlock read(int writtenBy, DataInputView in) throws IOException {
    return new SlotBlock(Wire.readWindow(in), in.readInt(), Wire.readBlock(in));
  }

  @Override
  public SlotBlock keep(SlotBlock value) {
    return new SlotBlock(value.window(), value.slot(), value.block().kept());
  }
}
