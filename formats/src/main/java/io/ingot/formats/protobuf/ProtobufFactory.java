package io.ingot.formats.protobuf;

import io.ingot.core.Messages;
import io.ingot.core.spec.SpecNode;
import io.ingot.formats.registry.RegistrySettings;
import io.ingot.input.format.FormatFactory;
import io.ingot.input.format.MessageFormat;
import io.ingot.input.row.FlattenSpec;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Offers Protobuf in a topic. */
public final class ProtobufFactory implements FormatFactory {
  @Override
  public Map<String, Function<Options, MessageFormat>> messageFormats() {
    return Map.of("protobuf", ProtobufFactory::read);
  }

  private static MessageFormat read(Options options) {
    SpecNode spec = options.node();
    FlattenSpec flatten = options.flatten();
    // The oldest parsers name their descriptor themselves.
    SpecNode decoder = spec.json().has("descriptor") ? spec : spec.require("protoBytesDecoder");
    String type =
        spec.json().has("descriptor")
            ? "file"
            : decoder.require("type").choice("", List.of("file", "inline", "schema_registry"));
    if (type.equals("schema_registry")) {
      return new ProtobufFormat(flatten, new byte[0], null, RegistrySettings.read(decoder));
    }
    SpecNode source = decoder.require(type.equals("file") ? "descriptor" : "descriptorString");
    String message = decoder.get("protoMessageType").textOrNull();
    byte[] descriptors;
    try {
      descriptors =
          type.equals("file")
              ? options.files().apply(source.text()).read()
              : source.checked(() -> Base64.getMimeDecoder().decode(source.text()));
    } catch (IOException e) {
      throw source.error("cannot be read: " + Messages.cause(e));
    }
    source.checked(() -> ProtobufTypes.message(descriptors, message));
    return new ProtobufFormat(flatten, descriptors, message, null);
  }
}
