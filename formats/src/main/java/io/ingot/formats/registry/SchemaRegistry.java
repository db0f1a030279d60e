package io.ingot.formats.registry;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.Urls;
import io.ingot.core.field.BadValueException;
import io.ingot.input.format.DecoderUnavailableException;
import io.ingot.io.http.HttpAccess;
import io.ingot.io.http.HttpService;
import io.ingot.io.retry.TransientException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Asks a registry with Confluent's API for schemas. Only its word that a schema does not exist, or
 * cannot be served, makes a record bad. Any other failure fails the job, so that an outage, a wrong
 * address or a wrong login sets no good record aside.
 */
public final class SchemaRegistry {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** No such subject, version or schema; an invalid schema or version. */
  private static final Set<Integer> LASTING_ERRORS = Set.of(40401, 40402, 40403, 42201, 42202);

  private static final int MAX_REFERENCES = 1000;

  /**
   * A registered schema's text.
   *
   * @param references the texts that it refers to, by name, each after those that it needs
   */
  public record Entry(String text, Map<String, String> references) {}

  private final List<HttpService> servers;

  /**
   * Unknown ids too, or a run of damaged records would cost a request each. They may yet be
   * registered, so they are soon asked again.
   */
  private final Cache<String, JsonNode> answers =
      CacheBuilder.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofSeconds(1)).build();

  public SchemaRegistry(RegistrySettings settings) {
    HttpAccess access =
        HttpAccess.of(
            Stream.ofNullable(settings.login()).toList(),
            settings.headers(),
            "refuses the login, with status 401; check basic.auth.user.info and the headers",
            TIMEOUT);
    servers = settings.urls().stream().map(url -> new HttpService(url, access)).toList();
  }

  public Entry byId(int id, String type) throws BadValueException {
    JsonNode schema = get("/schemas/ids/" + id, type);
    if (!schema.has("schema")) {
      throw new BadValueException("the registry has no schema with the id " + id);
    } else if (!typeOf(schema).equals(type)) {
      throw new BadValueException("the schema " + id + " is " + typeOf(schema) + ", not " + type);
    }
    Map<String, String> references = new LinkedHashMap<>();
    addReferences(schema, references, new HashSet<>());
    return new Entry(schema.path("schema").asText(), references);
  }

  private void addReferences(JsonNode schema, Map<String, String> found, Set<String> asked)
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
        found.put(name, referenced.path("schema").asText());
      }
    }
  }

  private static String typeOf(JsonNode schema) {
    return schema.path("schemaType").asText("AVRO");
  }

  private JsonNode get(String path, String type) {
    String query = path + (type.equals("PROTOBUF") ? "?format=serialized" : "");
    JsonNode answer = answers.getIfPresent(query);
    Exception failure = null;
    for (int i = 0; answer == null && i < servers.size(); i++) {
      try {
        answer = request(servers.get(i), query);
        answers.put(query, answer);
      } catch (IOException | IngotException e) {
        // If any of the servers may come back, the job waits for it.
        failure = failure instanceof TransientException ? failure : e;
      }
    }
    if (answer == null) {
      throw new DecoderUnavailableException(
          "cannot get "
              + path
              + " from the schema registry: "
              + requireNonNull(failure).getMessage(),
          failure);
    }
    return answer;
  }

  private static JsonNode request(HttpService server, String query) throws IOException {
    HttpService.Reply reply = server.send("GET", query, null);
    JsonNode body =
        reply.status() == 404 || reply.status() == 422 ? server.parse(reply) : server.json(reply);
    if (!body.has("schema") && !LASTING_ERRORS.contains(body.path("error_code").asInt())) {
      throw new IngotException(server.describe(reply));
    }
    return body;
  }
}
