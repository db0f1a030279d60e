package io.ingot.pinot;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ingot.core.Backoff;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.Secret;
import io.ingot.core.Urls;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Pinot's controller. An IOException from here may pass, and an {@link IngotException} is final.
 *
 * @param secret the user's password; or without a user, the whole of the Authorization header
 */
record Controller(String url, @Nullable String user, @Nullable Secret secret)
    implements Serializable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(10))
          .build();

  /** Ending a replacement waits for the servers to load it. */
  private static final Duration TIMEOUT = Duration.ofMinutes(15);

  JsonNode tableConfig(String table) throws IOException {
    JsonNode config = get("/tables/" + Urls.encode(table) + "?type=OFFLINE");
    if (!config.has("OFFLINE")) {
      throw new IngotException(url + " has no offline table " + Messages.quote(table));
    }
    return config;
  }

  JsonNode schema(String table) throws IOException {
    return get("/tables/" + Urls.encode(table) + "/schema");
  }

  SegmentNames names(String table) throws IOException {
    Set<String> retired = replacedNames(table);
    inLineage(table, "REVERTED", "segmentsTo").forEach(retired::add);
    return new SegmentNames(list(table, ""), retired);
  }

  /** The names that a finished replacement hides. */
  Set<String> replacedNames(String table) throws IOException {
    return inLineage(table, "COMPLETED", "segmentsFrom");
  }

  private Set<String> inLineage(String table, String state, String side) throws IOException {
    return get("/segments/" + Urls.encode(table) + "/lineage?type=OFFLINE")
        .findParents(side)
        .stream()
        .filter(entry -> entry.path("state").asText().equals(state))
        .flatMap(entry -> entry.path(side).valueStream())
        .map(JsonNode::asText)
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** The live segments whose rows' times lie inside an interval, or else touch it. */
  Set<String> segments(String table, Interval interval, boolean inside) throws IOException {
    return list(
        table,
        "&startTimestamp="
            + interval.getStartMillis()
            + "&endTimestamp="
            + interval.getEndMillis()
            + "&excludeOverlapping="
            + inside);
  }

  private Set<String> list(String table, String query) throws IOException {
    return get("/segments/"
            + Urls.encode(table)
            + "?type=OFFLINE&excludeReplacedSegments=true"
            + query)
        .findPath("OFFLINE")
        .valueStream()
        .map(JsonNode::asText)
        .collect(Collectors.toCollection(HashSet::new));
  }

  Map<String, String> crcs(String table) throws IOException {
    return get("/segments/" + Urls.encode(table) + "/crc").properties().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().asText()));
  }

  /** It takes over from an unfinished replacement of the same segments. */
  String startReplace(String table, List<String> from, List<String> to) throws IOException {
    return post(
            "/segments/"
                + Urls.encode(table)
                + "/startReplaceSegments?type=OFFLINE&forceCleanup=true",
            JSON.writeValueAsString(Map.of("segmentsFrom", from, "segmentsTo", to)))
        .path("segmentLineageEntryId")
        .asText();
  }

  void endReplace(String table, String entry) throws IOException {
    post(
        "/segments/"
            + Urls.encode(table)
            + "/endReplaceSegments?type=OFFLINE&segmentLineageEntryId="
            + Urls.encode(entry),
        "");
  }

  void delete(String table, List<String> segments) throws IOException {
    for (String segment : segments) {
      send(
          "/segments/" + Urls.encode(table) + "_OFFLINE/" + Urls.encode(segment),
          HttpRequest.newBuilder().DELETE());
    }
  }

  void upload(String table, Location file) throws IOException {
    String boundary = UUID.randomUUID().toString();
    try (InputStream in = file.open()) {
      send(
          "/v2/segments?tableType=OFFLINE&tableName=" + Urls.encode(table),
          HttpRequest.newBuilder()
              .header("Content-Type", "multipart/form-data; boundary=" + boundary)
              .POST(
                  HttpRequest.BodyPublishers.concat(
                      HttpRequest.BodyPublishers.ofString(
                          "--"
                              + boundary
                              + "\r\nContent-Disposition: form-data; name=\"segment\"; filename=\"segment.tar.gz\"\r\n\r\n"),
                      HttpRequest.BodyPublishers.fromPublisher(
                          HttpRequest.BodyPublishers.ofInputStream(() -> in), file.length()),
                      HttpRequest.BodyPublishers.ofString("\r\n--" + boundary + "--\r\n"))));
    }
  }

  private JsonNode get(String path) throws IOException {
    return send(path, HttpRequest.newBuilder());
  }

  private JsonNode post(String path, String json) throws IOException {
    return send(
        path,
        HttpRequest.newBuilder()
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json)));
  }

  private JsonNode send(String path, HttpRequest.Builder request) throws IOException {
    if (secret != null) {
      String login = secret.reveal().strip();
      if (user == null && !login.matches("[ -~]*")) {
        throw new IngotException(
            "the token for " + url + " has a character that HTTP does not allow");
      }
      request.header(
          "Authorization",
          user == null ? login : Urls.basicAuthorization(user + ":" + secret.reveal()));
    }
    HttpResponse<String> response;
    try {
      response =
          HTTP.send(
              request.uri(URI.create(url + path)).timeout(TIMEOUT).build(),
              HttpResponse.BodyHandlers.ofString());
    } catch (InterruptedException e) {
      throw Backoff.interrupted(e);
    } catch (ConnectException e) {
      throw new IOException("cannot connect to " + url);
    }
    int status = response.statusCode();
    if (status == 401 || status == 403) {
      throw new IngotException(
          url
              + " refuses the login, with status "
              + status
              + "; give the target a user and password, or a token");
    } else if (status >= 300) {
      String message =
          url
              + " answers "
              + path.replaceAll("\\?.*", "")
              + " with status "
              + status
              + ": "
              + StringUtils.abbreviate(response.body().replaceAll("\\s+", " "), 500);
      if (status >= 500 || status == 409) {
        throw new IOException(message);
      }
      throw new IngotException(message);
    }
    return JSON.readTree(response.body());
  }
}
