package io.ingot.job.spec;

import io.ingot.core.Messages;
import io.ingot.core.Secret;
import io.ingot.core.Urls;
import io.ingot.core.spec.SpecNode;
import io.ingot.job.message.ProtobufTypes;
import io.ingot.job.parse.AvroFields;
import io.ingot.job.parse.InputFormat;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;

/** Reads the formats {@code avro_stream} and {@code protobuf}, with their decoders. */
final class MessageFormatReader {
  private MessageFormatReader() {}

  static InputFormat read(
      String type, SpecNode spec, InputFormat.Flattening flatten, SpecContext context) {
    return type.equals("protobuf") ? protobuf(spec, flatten, context) : avro(spec, flatten);
  }

  private static InputFormat avro(SpecNode spec, InputFormat.Flattening flatten) {
    SpecNode decoder = spec.require("avroBytesDecoder");
    String type =
        decoder
            .require("type")
            .choice("", List.of("schema_inline", "multiple_schemas_inline", "schema_registry"));
    Map<Integer, String> schemas = new HashMap<>();
    if (type.equals("schema_inline")) {
      schemas.put(InputFormat.Avro.NO_ID, avroSchema(decoder.require("schema")));
    } else if (type.equals("multiple_schemas_inline")) {
      SpecNode byId = decoder.require("schemas");
      byId.json()
          .fieldNames()
          .forEachRemaining(
              id -> schemas.put(byId.checked(() -> Integer.valueOf(id)), avroSchema(byId.get(id))));
    }
    return new InputFormat.Avro(
        flatten,
        spec.get("binaryAsString").flag(false),
        spec.get("extractUnionsByType").flag(false),
        null,
        schemas,
        type.equals("schema_registry") ? registry(decoder) : null);
  }

  static String avroSchema(SpecNode node) {
    String json = node.json().isTextual() ? node.text() : node.json().toString();
    if (node.checked(() -> AvroFields.parse(json)).getType() != Schema.Type.RECORD) {
      throw node.error("must be a record");
    }
    return json;
  }

  private static InputFormat protobuf(
      SpecNode spec, InputFormat.Flattening flatten, SpecContext context) {
    // The oldest parsers name their descriptor themselves.
    SpecNode decoder = spec.json().has("descriptor") ? spec : spec.require("protoBytesDecoder");
    String type =
        spec.json().has("descriptor")
            ? "file"
            : decoder.require("type").choice("", List.of("file", "inline", "schema_registry"));
    if (type.equals("schema_registry")) {
      return new InputFormat.Protobuf(flatten, new byte[0], null, registry(decoder));
    }
    SpecNode source = decoder.require(type.equals("file") ? "descriptor" : "descriptorString");
    String message = decoder.get("protoMessageType").textOrNull();
    byte[] descriptors;
    try {
      descriptors =
          type.equals("file")
              ? context.files().apply(source.text()).read()
              : source.checked(() -> Base64.getMimeDecoder().decode(source.text()));
    } catch (IOException e) {
      throw source.error("cannot be read: " + Messages.cause(e));
    }
    source.checked(() -> ProtobufTypes.message(descriptors, message));
    return new InputFormat.Protobuf(flatten, descriptors, message, null);
  }

  private static InputFormat.Registry registry(SpecNode decoder) {
    decoder.ignore("capacity");
    List<SpecNode> urls =
        decoder.get("urls").list().isEmpty()
            ? List.of(decoder.require("url"))
            : decoder.get("urls").list();
    if (urls.stream().anyMatch(url -> url.text().contains("@"))) {
      throw decoder.error(
          "must not hold a login in its url; give it as config.basic.auth.user.info");
    }
    Map<String, Secret> config = DestinationReader.secrets(decoder.get("config"));
    Map<String, Secret> headers = DestinationReader.secrets(decoder.get("headers"));
    config.keySet().stream()
        .filter(key -> !key.contains("basic.auth."))
        .sorted()
        .forEach(
            key ->
                decoder.get("config").warn("has " + Messages.quote(key) + ", which is not used"));
    return new InputFormat.Registry(
        urls.stream().map(url -> Urls.ofService("the schema registry's url", url.text())).toList(),
        headers,
        config.getOrDefault(
            "basic.auth.user.info", config.get("schema.registry.basic.auth.user.info")));
  }
}
