package io.ingot.job.operator;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.ingot.sink.dictionary.DictionaryDelta;
import io.ingot.state.Codec;
import io.ingot.state.Wire;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** As JSON. These only cross the network, and are never stored. */
public final class DictionaryDeltaCodec extends Codec<DictionaryDelta> {
  private static final long serialVersionUID = 1L;
  private static final ObjectMapper JSON = new ObjectMapper();

  public DictionaryDeltaCodec() {
    super(DictionaryDelta.class, 1);
  }

  @Override
  public void write(DictionaryDelta delta, DataOutputView out) throws IOException {
    Wire.writeBytes(JSON.writeValueAsBytes(delta), out);
  }

  @Override
  public DictionaryDelta read(int writtenBy, DataInputView in) throws IOException {
    return JSON.readValue(Wire.readBytes(in), DictionaryDelta.class);
  }
}
