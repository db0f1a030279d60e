package io.ingot.io.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import java.io.IOException;
import java.util.List;
import java.util.zip.CRC32;

/**
 * The small files that Ingot keeps beside segments. Each is two lines of JSON:
 *
 * <pre>
 * {"ingot":KIND,"format":NUMBER,"crc32":OF_THE_SECOND_LINE}
 * CONTENTS
 * </pre>
 */
public final class StoredJson {
  /** Only the commit log has files of format 2. Every other kind of file is of format 1. */
  private static final int MAX_FORMAT = 2;

  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  /** A file whose checksum is right, before its contents are given a type. */
  public record Document(Location file, int format, JsonNode contents) {
    public <T> T as(Class<T> type) {
      return convert(contents, type);
    }

    public <T> T convert(JsonNode part, Class<T> type) {
      try {
        return JSON.treeToValue(part, type);
      } catch (JsonProcessingException e) {
        throw new IngotException(file + " is damaged: " + Messages.cause(e), e);
      }
    }
  }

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
    return encode(kind, 1, contents);
  }

  public static byte[] encode(String kind, int format, Object contents) throws IOException {
    String body = JSON.writeValueAsString(contents);
    ObjectNode header =
        JSON.createObjectNode().put("ingot", kind).put("format", format).put("crc32", crc32(body));
    return (header + "\n" + body + "\n").getBytes(UTF_8);
  }

  public static <T> T read(Location file, String kind, Class<T> type) throws IOException {
    return read(file, kind).as(type);
  }

  public static Document read(Location file, String kind) throws IOException {
    List<String> lines = new String(file.read(), UTF_8).lines().toList();
    JsonNode header;
    try {
      header = JSON.readTree(lines.isEmpty() ? "" : lines.get(0));
    } catch (JsonProcessingException e) {
      throw new IngotException(file + " is damaged: its first line is not JSON", e);
    }
    if (!header.path("ingot").asText().equals(kind)) {
      throw new IngotException(file + " is not one of Ingot's " + kind + " files");
    } else if (header.path("format").asInt() > MAX_FORMAT) {
      throw new IngotException(
          file
              + " has format "
              + header.path("format")
              + ", and this release reads up to "
              + MAX_FORMAT
              + "; use a later one");
    } else if (lines.size() != 2 || crc32(lines.get(1)) != header.path("crc32").asLong()) {
      throw new IngotException(file + " is damaged: its checksum does not match");
    }
    return new Document(file, header.path("format").asInt(), JSON.readTree(lines.get(1)));
  }

  private static long crc32(String text) {
    CRC32 crc = new CRC32();
    crc.update(text.getBytes(UTF_8));
    return crc.getValue();
  }
}
