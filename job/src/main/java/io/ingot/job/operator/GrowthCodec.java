package io.ingot.job.operator;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.ingot.sink.dictionary.Growth;
import io.ingot.state.Codec;
import io.ingot.state.Wire;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** As JSON. These only cross the network, and are never stored. */
public final class GrowthCodec extends Codec<Growth> {
  private static final long serialVersionUID = 1L;
  private static final ObjectMapper JSON = new ObjectMapper();

  public GrowthCodec() {
    super(Growth.class, 1);
  }

  @Override
  public void write(Growth growth, DataOutputView out) throws IOException {
    Wire.writeBytes(JSON.writeValueAsBytes(growth), out);
  }

  @Override
  public Growth read(int writtenBy, DataInputView in) throws IOException {
    return JSON.readValue(Wire.readBytes(in), Growth.class);
  }
}
