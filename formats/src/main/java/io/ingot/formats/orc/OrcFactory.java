package io.ingot.formats.orc;

import io.ingot.input.format.FormatFactory;
import io.ingot.input.format.InputFormat;
import java.util.Map;
import java.util.function.Function;

/** Offers ORC. */
public final class OrcFactory implements FormatFactory {
  @Override
  public Map<String, Function<Options, InputFormat>> inputFormats() {
    return Map.of("orc", options -> new OrcFormat(options.flatten(), options.binaryAsString()));
  }

  @Override
  public Map<String, Function<Options, InputFormat>> parsers() {
    return inputFormats();
  }

  @Override
  public Map<String, String> hadoopInputFormats() {
    return Map.of("OrcInputFormat", "orc", "OrcNewInputFormat", "orc");
  }
}
