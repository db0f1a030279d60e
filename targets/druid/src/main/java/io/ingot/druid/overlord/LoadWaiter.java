package io.ingot.druid.overlord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.Urls;
import io.ingot.druid.publish.Descriptors;
import io.ingot.io.http.HttpService;
import io.ingot.io.retry.Backoff;
import io.ingot.io.retry.TransientException;
import io.ingot.sink.commit.Receipt;
import io.ingot.sink.targets.Waiter;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.druid.java.util.common.JodaUtils;
import org.joda.time.Interval;

/**
 * Waits until Druid serves some segments: the Coordinator has them loaded, and each Broker that it
 * names answers queries from them.
 */
public record LoadWaiter(HttpService coordinator, Duration timeout) implements Waiter {

  private static final Duration MAX_PAUSE = Duration.ofSeconds(2);

  /** Fails unless the address is a Coordinator's. */
  public void check() throws IOException {

    new Backoff(Duration.ofSeconds(3), MAX_PAUSE)
        .retry(
            "cannot use " + coordinator.url(),
            () -> {
              HttpService.Reply reply =
                  coordinator.send("GET", "/druid/coordinator/v1/leader", null);
              if (reply.status() == 404) {
                throw new IngotException(
                    coordinator.url()
                        + " is not a Coordinator, which --wait needs; name one with --coordinator");
              }
              return reply.status() == 200 ? reply : coordinator.json(reply);
            });
  }

  @Override
  public void await(Receipt receipt, Consumer<String> warnings) throws IOException {
    if (receipt.segments().isEmpty()) {
      return;
    }
    String dataSource = receipt.segments().get(0).path("dataSource").asText();
    Backoff backoff = new Backoff(timeout, MAX_PAUSE);
    String what = "the segments are published, but Druid does not serve them yet";
    LoadRules rules = new LoadRules(coordinator, dataSource);
    List<ObjectNode> loaded = backoff.retry(what, () -> rules.loaded(receipt.segments()));
    if (loaded.size() < receipt.segments().size()) {
      warnings.accept(
          "Druid's retention rules for "
              + dataSource
              + " put "
              + Messages.count(receipt.segments().size() - loaded.size(), "new segment")
              + " on no Historical, so ordinary queries will not see those rows");
    }
    for (Interval interval : intervals(loaded)) {
      backoff.run(what, () -> checkLoaded(dataSource, interval));
    }
    for (String url : loaded.isEmpty() ? List.<String>of() : backoff.retry(what, this::brokers)) {
      HttpService broker = coordinator.at(url);
      HttpService.Reply properties;
      try {
        properties = broker.send("GET", "/status/properties", null);
      } catch (IOException | IngotException e) {
        warnings.accept(
            "the segments are loaded, but the Broker "
                + url
                + " cannot be asked whether it has seen them: "
                + e.getMessage());
        continue;
      }
      // A login that may not read a Broker's settings waits for it to see everything.
      JsonNode settings =
          properties.status() == 200 ? broker.json(properties) : MissingNode.getInstance();
      List<ObjectNode> segments = backoff.retry(what, () -> rules.watched(loaded, settings));
      for (Interval interval : intervals(segments)) {
        backoff.run(what, () -> checkQueried(broker, dataSource, interval, segments));
      }
      if (!segments.stream().allMatch(Descriptors::isTombstone)) {
        backoff.run(what, () -> checkTable(broker, dataSource));
      }
    }
  }

  private static List<Interval> intervals(List<ObjectNode> segments) {
    return JodaUtils.condenseIntervals(segments.stream().map(Descriptors::interval).toList());
  }

  private void checkLoaded(String dataSource, Interval interval) throws IOException {
    JsonNode status =
        coordinator.get(
            "/druid/coordinator/v1/datasources/"
                + Urls.encode(dataSource)
                + "/loadstatus?forceMetadataRefresh=true&interval="
                + Urls.encode(interval.toString()));
    if (status.path(dataSource).asDouble() < 100) {
      throw new TransientException(
          status.path(dataSource).asInt()
              + "% of "
              + interval
              + " is loaded; check the load rules, and that Historicals can read deep storage");
    }
  }

  private List<String> brokers() throws IOException {
    boolean tls = coordinator.url().startsWith("https:");
    String port = tls ? "tlsPort" : "plaintextPort";
    return coordinator
        .get("/druid/coordinator/v1/cluster")
        .path("broker")
        .valueStream()
        .filter(broker -> broker.has(port))
        .map(
            broker ->
                (tls ? "https://" : "http://")
                    + broker.path("host").asText()
                    + ":"
                    + broker.path(port).asInt())
        .toList();
  }

  /** A later version in a segment's place will do: compaction may be quick. */
  private void checkQueried(
      HttpService broker, String dataSource, Interval interval, List<ObjectNode> segments)
      throws IOException {
    Map<Interval, List<JsonNode>> byInterval =
        broker
            .get(
                "/druid/v2/datasources/"
                    + Urls.encode(dataSource)
                    + "/candidates?numCandidates=0&intervals="
                    + Urls.encode(interval.toString()))
            .valueStream()
            .collect(Collectors.groupingBy(Descriptors::interval));
    for (ObjectNode segment : segments) {
      Interval own = Descriptors.interval(segment);
      String version = Descriptors.version(segment);
      List<JsonNode> there =
          byInterval.entrySet().stream()
              .filter(entry -> entry.getKey().overlaps(own))
              .flatMap(entry -> entry.getValue().stream())
              .toList();
      boolean served =
          Descriptors.isTombstone(segment)
              ? there.stream().allMatch(other -> Descriptors.version(other).compareTo(version) >= 0)
              : there.stream()
                  .anyMatch(
                      other ->
                          Descriptors.version(other).compareTo(version) > 0
                              || (Descriptors.version(other).equals(version)
                                  && other.path("partitionNumber").asInt()
                                      == Descriptors.partition(segment)));
      // A Broker lists no tombstone, so it lists nothing where one has since taken the place.
      if (interval.contains(own)
          && !served
          && !(there.isEmpty() && new LoadRules(coordinator, dataSource).isSuperseded(segment))) {
        throw new TransientException("a Broker has not seen " + Descriptors.id(segment));
      }
    }
  }

  /** SQL learns of a new datasource a moment after native queries do. It may be switched off. */
  private static void checkTable(HttpService broker, String dataSource) throws IOException {
    Map<String, String> query =
        Map.of(
            "query",
            "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'druid'");
    HttpService.Reply reply = broker.send("POST", "/druid/v2/sql", HttpService.Body.json(query));
    if (reply.status() == 200
        && !broker.json(reply).findValuesAsText("TABLE_NAME").contains(dataSource)) {
      throw new TransientException("a Broker's SQL does not know the table " + dataSource);
    }
  }
}
