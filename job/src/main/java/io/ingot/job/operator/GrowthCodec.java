package io.ingot.job.operator;

import io.ingot.state.Codec;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import io.ingot.sink.dictionary.Growth;
import java.io.IOException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ingot.state.Wire;
/** As JSON. These only cross the network, and are never stored. */
public final class GrowthCodec extends Codec<Growth> {
  private static final long serialVersionUID = 1L;
  private static final ObjectMapper JSON = new ObjectMapper();

  public GrowthCodec() { super(Growth.class, 1); }

  @Override public void write(Growth growth, DataOutputView out) throws IOException { Wire.writeBytes(JSON.writeValueAsBytes(growth), out); }

  @Override public Growth read(int writtenBy, DataInputView in) throws IOException { return JSON.readValue(Wire.readBytes(in), Growth.class); }
}
