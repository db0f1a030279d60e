package io.ingot.druid.overlord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.Urls;
import io.ingot.io.http.HttpService;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.druid.java.util.common.JodaUtils;
import org.joda.time.Interval;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Druid's Overlord, through the task actions that its own tasks commit with. They are an internal
 * API: each request here agrees with the source of Druid 33 and 37.
 *
 * @param leaseTime how long a lease lasts if nobody ends it
 */
record Overlord(HttpService http, boolean allowUntested, Duration leaseTime)
    implements Serializable {
  /** In place of a marker, where the datasource has none. */
  static final String NO_MARKER = "";

  static final String API = "/druid/indexer/v1";

  private static final Logger LOG = LoggerFactory.getLogger(Overlord.class);
  private static final int OLDEST = 33;
  private static final int NEWEST = 37;

  /** A compare-and-set of the text that Druid keeps for a datasource's stream. */
  record MarkerMove(String from, String to) {
    ObjectNode addTo(ObjectNode action, String dataSource) {
      action
          .putObject("startMetadata")
          .put("type", "object")
          .put("object", from.equals(NO_MARKER) ? null : from);
      action
          .putObject("endMetadata")
          .put("type", "object")
          .put("object", to.equals(NO_MARKER) ? null : to);
      // Druid 34 and later keep markers by supervisor.
      return action.put("supervisorId", dataSource);
    }
  }

  void checkVersion() throws IOException {
    String version = http.get("/status").path("version").asText();
    Matcher major = Pattern.compile("(\\d{1,4})\\.").matcher(version);
    boolean tested =
        major.lookingAt()
            && Integer.parseInt(major.group(1)) >= OLDEST
            && Integer.parseInt(major.group(1)) <= NEWEST;
    if (!tested && !allowUntested) {
      throw new IngotException(
          http.url()
              + " is Druid "
              + Messages.quote(version)
              + ", and Ingot knows the internal API of Druid "
              + OLDEST
              + " to "
              + NEWEST
              + "; to try it all the same, give --allow-untested-druid");
    }
  }

  /**
   * Ending a lease waits for a commit that is under way, and the Overlord refuses any that comes
   * later.
   */
  void endLeases(String dataSource, String job, String except) throws IOException {
    for (JsonNode task :
        http.get(API + "/tasks?type=noop&max=1&datasource=" + Urls.encode(dataSource))) {
      String id = task.path("id").asText();
      if (id.startsWith(Lease.prefix(job))
          && !id.equals(except)
          && task.path("statusCode").asText().equals("RUNNING")) {
        LOG.info("Fencing the earlier attempt {} on {}", id, dataSource);
        shutDown(id);
      }
    }
  }

  boolean isRunning(String task) throws IOException {
    return http.get(API + "/task/" + Urls.encode(task) + "/status")
        .at("/status/statusCode")
        .asText()
        .equals("RUNNING");
  }

  void shutDown(String task) throws IOException {
    http.post(
        API + "/task/" + Urls.encode(task) + "/shutdown", JsonNodeFactory.instance.objectNode());
  }

  List<JsonNode> used(String dataSource, List<Interval> intervals) throws IOException {
    ObjectNode action =
        action("segmentListUsed")
            .put("dataSource", dataSource)
            .put("visibility", "INCLUDING_OVERSHADOWED");
    ArrayNode list = action.putArray("intervals");
    JodaUtils.condenseIntervals(intervals).forEach(interval -> list.add(interval.toString()));
    return read(dataSource, action);
  }

  List<JsonNode> unused(String dataSource, Interval interval) throws IOException {
    return read(
        dataSource,
        action("segmentListUnused")
            .put("dataSource", dataSource)
            .put("interval", interval.toString()));
  }

  /** Reading takes no lock, so the task that it names need not exist. */
  private List<JsonNode> read(String dataSource, ObjectNode action) throws IOException {
    JsonNode result = act(reader(dataSource), action);
    if (!result.isArray()) {
      throw new IngotException(
          http.url()
              + " does not answer "
              + action.path("type").asText()
              + " with a list of segments");
    }
    return result.valueStream().toList();
  }

  /** Druid has no request that reads a marker, so this moves it from a value to the same. */
  boolean markerIs(String dataSource, String marker) throws IOException {
    ObjectNode action =
        new MarkerMove(marker, marker)
            .addTo(action("segmentTransactionalInsert").put("dataSource", dataSource), dataSource);
    action.putArray("segments");
    return act(reader(dataSource), action).path("success").asBoolean();
  }

  private ObjectNode reader(String dataSource) {
    return Lease.task("ingot_reader", dataSource, leaseTime, Lease.BATCH_PRIORITY);
  }

  static ObjectNode action(String type) {
    return JsonNodeFactory.instance.objectNode().put("type", type);
  }

  JsonNode act(ObjectNode task, ObjectNode action) throws IOException {
    ObjectNode request = JsonNodeFactory.instance.objectNode();
    request.set("task", task);
    request.set("action", action);
    return http.post(API + "/action", request).path("result");
  }
}
