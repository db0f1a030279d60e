package io.ingot.job.message;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.ingot.core.DruidJson;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.Urls;
import io.ingot.core.field.BadValueException;
import io.ingot.job.parse.InputFormat;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Asks a registry with Confluent's API for schemas. Only its word that a schema does not exist, or
 * cannot be served, makes a record bad. Any other failure restarts the job, so that an outage, a
 * wrong address or a wrong login sets no good record aside.
 */
final class SchemaRegistry {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** No such subject, version or schema; an invalid schema or version. */
  private static final Set<Integer> LASTING_ERRORS = Set.of(40401, 40402, 40403, 42201, 42202);

  private static final int MAX_REFERENCES = 1000;

  private final InputFormat.Registry settings;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT).build();

  /**
   * Unknown ids too, or a run of damaged records would cost a request each. They may yet be
   * registered, so they are soon asked again.
   */
  private final Cache<String, JsonNode> answers =
      CacheBuilder.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofSeconds(1)).build();

  SchemaRegistry(InputFormat.Registry settings) {
    this.settings = settings;
  }

  JsonNode byId(int id, String type) throws BadValueException {
    JsonNode schema = get("/schemas/ids/" + id, type);
    if (!schema.has("schema")) {
      throw new BadValueException("the registry has no schema with the id " + id);
    } else if (!typeOf(schema).equals(type)) {
      throw new BadValueException("the schema " + id + " is " + typeOf(schema) + ", not " + type);
    }
    return schema;
  }

  /** The schemas that one refers to, by name, each after those that it needs. */
  Map<String, JsonNode> references(JsonNode schema) throws BadValueException {
    Map<String, JsonNode> found = new LinkedHashMap<>();
    addReferences(schema, found, new HashSet<>());
    return found;
  }

  private void addReferences(JsonNode schema, Map<String, JsonNode> found, Set<String> asked)
      throws BadValueException {
    for (JsonNode reference : schema.path("references")) {
      String name = reference.path("name").asText();
      if (asked.size() < MAX_REFERENCES && asked.add(name)) {
        JsonNode referenced =
            get(
                "/subjects/"
                    + Urls.encode(reference.path("subject").asText())
                    + "/versions/"
                    + reference.path("version").asInt(),
                typeOf(schema));
        if (!referenced.has("schema")) {
          throw new BadValueException(
              "the record's schema refers to "
                  + Messages.quote(name)
                  + ", which the registry does not have");
        }
        addReferences(referenced, found, asked);
        found.put(name, referenced);
      }
    }
  }

  private static String typeOf(JsonNode schema) {
    return schema.path("schemaType").asText("AVRO");
  }

  private JsonNode get(String path, String type) {
    String query = path + (type.equals("PROTOBUF") ? "?format=serialized" : "");
    JsonNode answer = answers.getIfPresent(query);
    IOException failure = null;
    for (int i = 0; answer == null && i < settings.urls().size(); i++) {
      try {
        answer = request(settings.urls().get(i) + query);
        answers.put(query, answer);
      } catch (IOException e) {
        failure = e;
      }
    }
    if (answer == null) {
      throw new IngotException(
          "cannot get "
              + path
              + " from the schema registry at "
              + String.join(", ", settings.urls())
              + ": "
              + Messages.cause(requireNonNull(failure)),
          failure);
    }
    return answer;
  }

  private JsonNode request(String url) throws IOException {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url)).timeout(TIMEOUT);
    try {
      settings.headers().forEach((name, value) -> request.header(name, value.reveal()));
      if (settings.login() != null) {
        request.header("Authorization", Urls.basicAuthorization(settings.login().reveal()));
      }
    } catch (IllegalArgumentException e) {
      throw new IOException(
          "one of its headers is not allowed in HTTP"); // Java's message would quote it
    } catch (IngotException e) {
      throw new IOException(e);
    }
    try {
      HttpResponse<byte[]> response =
          http.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
      JsonNode body =
          Set.of(200, 404, 422).contains(response.statusCode())
              ? DruidJson.mapper().readTree(response.body())
              : null;
      if (body == null
          || !(body.has("schema") || LASTING_ERRORS.contains(body.path("error_code").asInt()))) {
        throw new IOException("it answers with status " + response.statusCode() + " and no schema");
      }
      return body;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }
}
