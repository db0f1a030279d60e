package io.ingot.spec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import io.ingot.core.Messages;
import io.ingot.core.field.Lookups;
import io.ingot.core.spec.SpecNode;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a spec that Druid's own classes define, with Ingot's errors and warnings. */
final class DruidParts {
  /** These need a Druid service behind them. */
  private static final Set<String> UNAVAILABLE = Set.of("javascript", "registeredLookup");

  private DruidParts() {}

  static <T> T read(SpecNode node, Class<T> type) {
    return type.cast(read(node, Lookups.NONE.reader(type)));
  }

  @SuppressWarnings("TypeParameterUnusedInFormals") // as in Jackson
  static <T> T read(SpecNode node, ObjectReader typed) {
    for (JsonNode named : node.json().findValues("type")) {
      if (UNAVAILABLE.contains(named.asText())) {
        throw node.error(
            "uses the type " + Messages.quote(named.asText()) + ", which is not supported");
      }
    }
    Map<String, List<String>> unknown = new LinkedHashMap<>();
    DeserializationProblemHandler handler =
        new DeserializationProblemHandler() {
          @Override
          public boolean handleUnknownProperty(
              DeserializationContext context,
              JsonParser parser,
              JsonDeserializer<?> reader,
              Object target,
              String key)
              throws IOException {
            Collection<Object> known = reader == null ? null : reader.getKnownPropertyNames();
            unknown.put(
                key, known == null ? List.of() : known.stream().map(Object::toString).toList());
            parser.skipChildren();
            return true;
          }
        };
    try {
      T value = typed.withHandler(handler).readValue(node.json());
      if (value == null) {
        throw new IOException("it is empty");
      }
      unknown.remove("type");
      unknown.forEach(
          (key, known) -> node.warnUnknown(requireNonNull(find(node.json(), key)), key, known));
      return value;
    } catch (InvalidTypeIdException e) {
      throw node.error(
          e.getTypeId() == null
              ? "has a part without a type"
              : "uses the type " + Messages.quote(e.getTypeId()) + ", which is not supported");
    } catch (IOException | RuntimeException e) {
      throw node.error("is not valid: " + Messages.cause(e));
    }
  }

  /** The path of a key's first use below a node. Jackson loses it when it reorders for "type". */
  private static @Nullable String find(JsonNode node, String key) {
    if (node.has(key)) {
      return key;
    }
    for (Map.Entry<String, JsonNode> child : node.properties()) {
      JsonNode value = child.getValue();
      for (int i = 0; i < (value.isArray() ? value.size() : 1); i++) {
        String below = find(value.isArray() ? value.get(i) : value, key);
        if (below != null) {
          return child.getKey() + (value.isArray() ? "[" + i + "]." : ".") + below;
        }
      }
    }
    return null;
  }
}
