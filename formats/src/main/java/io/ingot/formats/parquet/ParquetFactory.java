package io.ingot.formats.parquet;

import io.ingot.input.format.FormatFactory;
import io.ingot.input.format.InputFormat;
import java.util.Map;
import java.util.function.Function;

/** Offers Parquet. */
public final class ParquetFactory implements FormatFactory {
  @Override
  public Map<String, Function<Options, InputFormat>> inputFormats() {
    return Map.of("parquet", options -> read(options, false));
  }

  @Override
  public Map<String, Function<Options, InputFormat>> parsers() {
    return Map.of(
        "parquet", options -> read(options, false), "parquet-avro", options -> read(options, true));
  }

  @Override
  public Map<String, String> hadoopInputFormats() {
    return Map.of("DruidParquetInputFormat", "parquet", "DruidParquetAvroInputFormat", "parquet");
  }

  private static InputFormat read(Options options, boolean asAvro) {
    return new ParquetFormat(options.flatten(), options.binaryAsString(), asAvro);
  }
}
