package io.ingot.druid.overlord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Backoff;
import io.ingot.core.IngotException;
import io.ingot.core.Urls;
import io.ingot.druid.publish.Descriptors;
import java.io.IOException;
import java.io.Serializable;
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
public record LoadWaiter(
    String coordinatorUrl, DruidAccess access, Duration patience, Warnings warnings)
    implements Serializable {
  /** Hears what could not be checked. */
  public interface Warnings extends Consumer<String>, Serializable {}

  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  /** Fails unless the address is a Coordinator's. */
  public void check() throws IOException {
    DruidHttp coordinator = new DruidHttp(coordinatorUrl, access);
    new Backoff(Duration.ofSeconds(3), LONGEST_PAUSE)
        .retry(
            "cannot use " + coordinatorUrl,
            () -> {
              DruidHttp.Reply reply = coordinator.send("/druid/coordinator/v1/leader", null);
              if (reply.status() == 404) {
                throw new IngotException(
                    coordinatorUrl
                        + " is not a Coordinator, which --wait needs; name one with --coordinator");
              }
              return reply.status() == 200
                  ? reply
                  : coordinator.expectSuccess("/druid/coordinator/v1/leader", reply);
            });
  }

  public void await(List<ObjectNode> segments) throws IOException {
    if (segments.isEmpty()) {
      return;
    }
    String dataSource = segments.get(0).path("dataSource").asText();
    List<Interval> intervals =
        JodaUtils.condenseIntervals(segments.stream().map(Descriptors::interval).toList());
    Backoff backoff = new Backoff(patience, LONGEST_PAUSE);
    String what = "the segments are published, but Druid does not serve them yet";
    DruidHttp coordinator = new DruidHttp(coordinatorUrl, access);
    for (Interval interval : intervals) {
      backoff.retry(what, () -> checkLoaded(coordinator, dataSource, interval));
    }
    for (String url : backoff.retry(what, () -> brokers(coordinator))) {
      DruidHttp broker = new DruidHttp(url, access);
      try {
        broker.send("/status/health", null);
      } catch (IOException | IngotException e) {
        warnings.accept(
            "the segments are loaded, but the Broker "
                + url
                + " cannot be asked whether it has seen them: "
                + e.getMessage());
        continue;
      }
      for (Interval interval : intervals) {
        backoff.retry(what, () -> checkQueried(broker, dataSource, interval, segments));
      }
      backoff.retry(what, () -> checkTable(broker, dataSource));
    }
  }

  private static Interval checkLoaded(DruidHttp coordinator, String dataSource, Interval interval)
      throws IOException {
    JsonNode status =
        coordinator.get(
            "/druid/coordinator/v1/datasources/"
                + Urls.encode(dataSource)
                + "/loadstatus?forceMetadataRefresh=true&interval="
                + Urls.encode(interval.toString()));
    if (status.path(dataSource).asDouble() < 100) {
      throw new IOException(
          status.path(dataSource).asInt()
              + "% of "
              + interval
              + " is loaded; check the load rules, and that Historicals can read deep storage");
    }
    return interval;
  }

  private List<String> brokers(DruidHttp coordinator) throws IOException {
    boolean tls = coordinatorUrl.startsWith("https:");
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
  private static Interval checkQueried(
      DruidHttp broker, String dataSource, Interval interval, List<ObjectNode> segments)
      throws IOException {
    List<JsonNode> queried =
        broker
            .get(
                "/druid/v2/datasources/"
                    + Urls.encode(dataSource)
                    + "/candidates?numCandidates=0&intervals="
                    + Urls.encode(interval.toString()))
            .valueStream()
            .toList();
    Map<Interval, List<JsonNode>> byInterval =
        queried.stream().collect(Collectors.groupingBy(Descriptors::interval));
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
      if (interval.contains(own) && !served) {
        throw new IOException("a Broker has not seen " + Descriptors.id(segment));
      }
    }
    return interval;
  }

  /** SQL learns of a new datasource a moment after native queries do. It may be switched off. */
  private static String checkTable(DruidHttp broker, String dataSource) throws IOException {
    ObjectNode query =
        JsonNodeFactory.instance
            .objectNode()
            .put(
                "query",
                "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'druid'");
    DruidHttp.Reply reply = broker.send("/druid/v2/sql", query);
    if (reply.status() == 200
        && !reply.json().findValuesAsText("TABLE_NAME").contains(dataSource)) {
      throw new IOException("a Broker's SQL does not know the table " + dataSource);
    }
    return dataSource;
  }
}
