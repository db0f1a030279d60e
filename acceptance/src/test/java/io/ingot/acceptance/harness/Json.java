package io.ingot.acceptance.harness;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.ingot.core.DruidJson;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;

/** JSON for tests, which may use single quotes and bare names. */
public final class Json {
  private static final ObjectMapper LENIENT =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .build();

  private Json() {}

  public static JsonNode parse(String text) {
    try {
      return LENIENT.readTree(text);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As it reads back from text, so that equal numbers have equal types. */
  public static JsonNode of(Object value) {
    try {
      return parse(DruidJson.mapper().writeValueAsString(value));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static List<JsonNode> list(String... texts) {
    return Arrays.stream(texts).map(Json::parse).toList();
  }
}
