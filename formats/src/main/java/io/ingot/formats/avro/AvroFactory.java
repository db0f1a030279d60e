package io.ingot.formats.avro;

import io.ingot.core.spec.SpecNode;
import io.ingot.formats.registry.RegistrySettings;
import io.ingot.input.format.FormatFactory;
import io.ingot.input.format.InputFormat;
import io.ingot.input.format.MessageFormat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Offers Avro, in files and in a topic. */
public final class AvroFactory implements FormatFactory {
  @Override
  public Map<String, Function<Options, InputFormat>> inputFormats() {
    return Map.of("avro_ocf", AvroFactory::ofInputFormat);
  }

  @Override
  public Map<String, Function<Options, InputFormat>> parsers() {
    return Map.of("avro_hadoop", AvroFactory::ofParser);
  }

  @Override
  public Map<String, String> hadoopInputFormats() {
    return Map.of("AvroValueInputFormat", "avro_hadoop");
  }

  @Override
  public Map<String, Function<Options, MessageFormat>> messageFormats() {
    return Map.of("avro_stream", AvroFactory::messages);
  }

  private static InputFormat ofInputFormat(Options options) {
    SpecNode schema = options.node().get("schema");
    return files(options, schema.exists() ? avroSchema(schema) : null);
  }

  private static InputFormat ofParser(Options options) {
    String schema = options.jobProperties().get("avro.schema.input.value");
    if (options.jobProperties().containsKey("avro.schema.input.value.path")) {
      throw options
          .node()
          .error(
              "has its reader's schema in a file, which is not supported; put it in the job property avro.schema.input.value");
    }
    options.node().checked(() -> schema == null ? "" : AvroFields.parser().parse(schema));
    return files(options, schema);
  }

  private static InputFormat files(Options options, @Nullable String readerSchema) {
    return new AvroFormat(
        options.flatten(),
        options.binaryAsString(),
        options.node().get("extractUnionsByType").flag(false),
        readerSchema,
        Map.of(),
        null);
  }

  private static MessageFormat messages(Options options) {
    SpecNode spec = options.node();
    SpecNode decoder = spec.require("avroBytesDecoder");
    String type =
        decoder
            .require("type")
            .choice("", List.of("schema_inline", "multiple_schemas_inline", "schema_registry"));
    Map<Integer, String> schemas = new HashMap<>();
    if (type.equals("schema_inline")) {
      schemas.put(AvroFormat.NO_ID, avroSchema(decoder.require("schema")));
    } else if (type.equals("multiple_schemas_inline")) {
      SpecNode byId = decoder.require("schemas");
      byId.json()
          .fieldNames()
          .forEachRemaining(
              id -> schemas.put(byId.checked(() -> Integer.valueOf(id)), avroSchema(byId.get(id))));
    }
    return new AvroFormat(
        options.flatten(),
        options.binaryAsString(),
        spec.get("extractUnionsByType").flag(false),
        null,
        schemas,
        type.equals("schema_registry") ? RegistrySettings.read(decoder) : null);
  }

  private static String avroSchema(SpecNode node) {
    String json = node.json().isTextual() ? node.text() : node.json().toString();
    if (node.checked(() -> AvroFields.parser().parse(json)).getType() != Schema.Type.RECORD) {
      throw node.error("must be a record");
    }
    return json;
  }
}
