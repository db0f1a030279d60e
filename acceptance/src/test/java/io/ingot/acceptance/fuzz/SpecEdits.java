package io.ingot.acceptance.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import io.ingot.acceptance.servers.Servers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Turns bytes into edits of a good spec, as changed bytes alone would seldom get past the JSON
 * parser.
 */
final class SpecEdits {
  static final List<JsonNode> SPECS =
      Stream.of("examples", "acceptance/src/test/resources")
          .flatMap(
              folder ->
                  Job.find(
                      Servers.PROJECT.resolve(folder), "spec\\.json|exported-supervisor\\.json")
                      .stream())
          .map(SpecEdits::read)
          .toList();

  private static final List<JsonNode> ODD =
      Json.list(
          "null",
          "''",
          "[]",
          "{}",
          "[null]",
          "[[]]",
          "[{}]",
          "-1",
          "0",
          "1e30",
          "2147483648",
          "true",
          "'__time'",
          "'*'",
          "'P0D'",
          "'all'",
          "'../x'",
          "{type: null}");
  private static final List<JsonNode> PARTS =
      SPECS.stream()
          .flatMap(SpecEdits::containers)
          .flatMap(JsonNode::valueStream)
          .distinct()
          .toList();
  private static final List<Map.Entry<String, JsonNode>> KEYS =
      SPECS.stream()
          .flatMap(SpecEdits::containers)
          .flatMap(JsonNode::propertyStream)
          .distinct()
          .toList();

  private SpecEdits() {}

  /** The first byte picks the spec. Each next four pick a place in it, and what goes there. */
  static byte[] apply(byte[] input) {
    JsonNode spec = SPECS.get((input[0] & 0xFF) % SPECS.size()).deepCopy();
    ByteBuffer edits = ByteBuffer.wrap(input, 1, Math.min(input.length - 1, 24));
    while (edits.remaining() >= 4) {
      List<JsonNode> places = containers(spec).filter(place -> !place.isEmpty()).toList();
      JsonNode place = places.get((edits.get() & 0xFF) % places.size());
      int child = (edits.get() & 0xFF) % place.size();
      int choice = edits.getChar();
      JsonNode value =
          (choice % 3 == 0
                  ? ODD.get(choice / 3 % ODD.size())
                  : PARTS.get(choice / 3 % PARTS.size()))
              .deepCopy();
      if (place instanceof ArrayNode list) {
        list.set(child, value);
      } else if (choice % 3 == 2) {
        ((ObjectNode) place)
            .set(
                KEYS.get(choice / 3 % KEYS.size()).getKey(),
                KEYS.get(choice / 3 % KEYS.size()).getValue().deepCopy());
      } else {
        ((ObjectNode) place).set(Iterables.get(place.properties(), child).getKey(), value);
      }
    }
    return spec.toString().getBytes(UTF_8);
  }

  private static Stream<JsonNode> containers(JsonNode node) {
    return node.isContainerNode()
        ? Stream.concat(Stream.of(node), node.valueStream().flatMap(SpecEdits::containers))
        : Stream.empty();
  }

  private static JsonNode read(Path file) {
    try {
      return Json.parse(Files.readString(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
