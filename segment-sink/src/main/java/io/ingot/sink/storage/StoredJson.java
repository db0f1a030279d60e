package io.ingot.sink.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.IngotException;
import java.io.IOException;
import java.util.List;
import java.util.zip.CRC32;

/**
 * The small files that Ingot keeps beside segments. Each is two lines of JSON:
 *
 * <pre>
 * {"ingot":KIND,"format":1,"crc32":OF_THE_SECOND_LINE}
 * CONTENTS
 * </pre>
 */
public final class StoredJson {
  private static final int FORMAT = 1;
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private StoredJson() {}

  /** Writes a file, or writes it anew: see {@link Location#replace}. */
  public static void write(Location file, String kind, Object contents) throws IOException {
    file.replace(encode(kind, contents));
  }

  /** Writes a file that never changes: see {@link Location#createOnce}. */
  public static void create(Location file, String kind, Object contents) throws IOException {
    file.createOnce(encode(kind, contents));
  }

  public static byte[] encode(String kind, Object contents) throws IOException {
    String body = JSON.writeValueAsString(contents);
    ObjectNode header =
        JSON.createObjectNode().put("ingot", kind).put("format", FORMAT).put("crc32", crc32(body));
    return (header + "\n" + body + "\n").getBytes(UTF_8);
  }

  public static <T> T read(Location file, String kind, Class<T> type) throws IOException {
    List<String> lines = new String(file.read(), UTF_8).lines().toList();
    JsonNode header;
    try {
      header = JSON.readTree(lines.isEmpty() ? "" : lines.get(0));
    } catch (JsonProcessingException e) {
      throw new IngotException(file + " is damaged: its first line is not JSON", e);
    }
    if (!header.path("ingot").asText().equals(kind)) {
      throw new IngotException(file + " is not one of Ingot's " + kind + " files");
    } else if (header.path("format").asInt() > FORMAT) {
      throw new IngotException(
          file
              + " has format "
              + header.path("format")
              + ", and this release reads up to "
              + FORMAT
              + "; use a later one");
    } else if (lines.size() != 2 || crc32(lines.get(1)) != header.path("crc32").asLong()) {
      throw new IngotException(file + " is damaged: its checksum does not match");
    }
    return JSON.readValue(lines.get(1), type);
  }

  private static long crc32(String text) {
    CRC32 crc = new CRC32();
    crc.update(text.getBytes(UTF_8));
    return crc.getValue();
  }
}
