package io.ingot.druid.overlord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.DruidJson;
import io.ingot.core.Urls;
import io.ingot.druid.publish.Descriptors;
import io.ingot.io.http.HttpService;
import io.ingot.io.retry.TransientException;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.joda.time.Interval;

/** Tells which of a datasource's segments Druid is meant to load, and a Broker to see. */
record LoadRules(HttpService coordinator, String dataSource) {
  private static final String API = "/druid/coordinator/v1";
  private static final String WATCH = "druid.broker.segment.";

  @FunctionalInterface
  private interface IntervalTest {
    boolean holds(Interval interval) throws IOException;
  }

  /** Leaves out the segments that a rule drops or gives no replica. */
  List<ObjectNode> loaded(List<ObjectNode> segments) throws IOException {
    JsonNode first = coordinator.get(API + "/rules/" + Urls.encode(dataSource) + "?full").path(0);
    // The question below logs an error for a new datasource, so the usual rule is read here.
    if (first.path("type").asText().equals("loadForever")
        && first.path("tieredReplicants").valueStream().anyMatch(count -> count.asInt() > 0)) {
      return segments;
    }
    // A segment that does not exist, of a version above all, is handed off only if no rule loads
    // it.
    return filter(
        segments,
        interval -> !about("/handoffComplete?partitionNumber=0&version=%7F", interval).asBoolean());
  }

  /** Whether a later version is loaded in a segment's place, which hands off any partition. */
  boolean isSuperseded(JsonNode segment) throws IOException {
    return about(
            "/handoffComplete?partitionNumber=-1&version="
                + Urls.encode(Descriptors.version(segment)),
            Descriptors.interval(segment))
        .asBoolean();
  }

  /** Those of some loaded segments that a Broker with these runtime properties watches. */
  List<ObjectNode> watched(List<ObjectNode> segments, JsonNode properties) throws IOException {
    List<String> dataSources = list(properties, "watchedDataSources");
    List<String> watched = list(properties, "watchedTiers");
    List<String> ignored = list(properties, "ignoredTiers");
    if (!dataSources.isEmpty() && !dataSources.contains(dataSource)) {
      return List.of();
    } else if (watched.isEmpty() && ignored.isEmpty()) {
      return segments;
    }
    return filter(
        segments,
        interval ->
            tiers(interval).stream()
                .anyMatch(
                    tier -> watched.isEmpty() ? !ignored.contains(tier) : watched.contains(tier)));
  }

  /** The tiers that the rules give an interval, also those that have not loaded it yet. */
  private Set<String> tiers(Interval interval) throws IOException {
    Set<String> tiers = new HashSet<>();
    about("/loadstatus?full&forceMetadataRefresh=false", interval)
        .fieldNames()
        .forEachRemaining(tiers::add);
    if (tiers.isEmpty()) {
      throw new TransientException("the Coordinator has given " + interval + " no tier");
    }
    return tiers;
  }

  private JsonNode about(String question, Interval interval) throws IOException {
    return coordinator.get(
        API
            + "/datasources/"
            + Urls.encode(dataSource)
            + question
            + "&interval="
            + Urls.encode(interval.toString()));
  }

  private static List<String> list(JsonNode properties, String key) {
    return List.of(DruidJson.read(properties.path(WATCH + key).asText("[]"), String[].class));
  }

  private static List<ObjectNode> filter(List<ObjectNode> segments, IntervalTest test)
      throws IOException {
    Set<Interval> kept = new HashSet<>();
    for (Interval interval : segments.stream().map(Descriptors::interval).distinct().toList()) {
      if (test.holds(interval)) {
        kept.add(interval);
      }
    }
    return segments.stream()
        .filter(segment -> kept.contains(Descriptors.interval(segment)))
        .toList();
  }
}
