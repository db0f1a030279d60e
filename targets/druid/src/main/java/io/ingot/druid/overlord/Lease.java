package io.ingot.druid.overlord;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.DruidJson;
import io.ingot.core.IngotException;
import io.ingot.druid.publish.Catalog;
import io.ingot.druid.publish.Descriptors;
import io.ingot.druid.publish.Replacement;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.StagedSegment;
import io.ingot.sink.retry.Backoff;
import io.ingot.sink.retry.TransientException;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.druid.java.util.common.DateTimes;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * A task that does nothing, in whose name the Overlord grants locks and ids and takes a commit.
 * When it ends, its locks and ids go with it. It lives for one try at one commit.
 */
public final class Lease implements Catalog.Session {
  /** That of Druid's batch tasks: above compaction, below streams. */
  static final int BATCH_PRIORITY = 50;

  /** That of Druid's streaming tasks. */
  static final int STREAM_PRIORITY = 75;

  private static final int TRIES_TO_END = 3;

  private final Overlord overlord;
  private final String id;
  private final ObjectNode task;
  private final Thread onExit = new Thread(this::end, "end Druid lease");
  private boolean ended;

  private Lease(Overlord overlord, String dataSource, String job, Duration time, int priority) {
    this.overlord = overlord;
    id = prefix(job) + UUID.randomUUID();
    task = task(id, dataSource, time, priority);
  }

  /** Of two tries that start together, each ends the other's lease, so they cannot both commit. */
  static Lease take(Overlord overlord, String dataSource, String job, Duration time, int priority)
      throws IOException {
    Lease lease = new Lease(overlord, dataSource, job, time, priority);
    // This throws once the process is exiting, so no new lease can follow Ctrl-C.
    Runtime.getRuntime().addShutdownHook(lease.onExit);
    try {
      lease.submit();
      overlord.endLeases(dataSource, job, lease.id);
      return lease;
    } catch (IOException | RuntimeException e) {
      lease.close();
      throw e;
    }
  }

  static String prefix(String job) {
    return "ingot_" + job + "_";
  }

  static ObjectNode task(String id, String dataSource, Duration time, int priority) {
    ObjectNode task =
        JsonNodeFactory.instance
            .objectNode()
            .put("type", "noop")
            .put("id", id)
            .put("dataSource", dataSource)
            .put("runTime", time.toMillis());
    task.putObject("context").put("priority", priority);
    return task;
  }

  private synchronized void submit() throws IOException {
    if (ended) {
      throw new IngotException("the process is exiting");
    }
    overlord.http().post(Overlord.API + "/task", task);
  }

  @Override
  public void commit(
      Location folder, CommitRecord record, Backoff waiting, Consumer<List<String>> replaced)
      throws IOException {
    if (record.intent().append()) {
      append(folder, record, waiting, null);
      return;
    }
    NavigableMap<Long, String> versions = new TreeMap<>();
    for (Interval interval : record.intervals()) {
      // Under this kind of lock, Druid carries over what others append in the meantime.
      JsonNode lock =
          await(
              Overlord.action("lockTryAcquire")
                  .put("lockType", "REPLACE")
                  .put("interval", interval.toString()),
              interval,
              waiting);
      if (lock.path("revoked").asBoolean()) {
        throw new TransientException("a task of higher priority has taken the lock on " + interval);
      }
      versions.put(interval.getStartMillis(), lock.path("version").asText());
    }
    Replacement replacement =
        Replacement.of(
            folder,
            record,
            overlord.used(record.dataSource(), record.intervals()),
            interval -> versions.floorEntry(interval.getStartMillis()).getValue());
    replaced.accept(replacement.replaced());
    send(
        Overlord.action("segmentTransactionalReplace"),
        replacement.descriptors(),
        record.dataSource());
  }

  /** Appends, and in the same transaction moves the datasource's marker if asked to. */
  public void append(
      Location folder, CommitRecord record, Backoff waiting, Overlord.@Nullable MarkerMove marker)
      throws IOException {
    ObjectNode action = Overlord.action("segmentTransactionalAppend");
    send(
        marker == null ? action : marker.addTo(action, record.dataSource()),
        allocate(folder, record, waiting),
        record.dataSource());
  }

  private List<ObjectNode> allocate(Location folder, CommitRecord record, Backoff waiting)
      throws IOException {
    checkAppendable(record);
    String granularity =
        Objects.requireNonNullElse(record.intent().segmentGranularity(), "\"DAY\"");
    List<ObjectNode> descriptors = new ArrayList<>();
    for (StagedSegment segment : record.segments()) {
      ObjectNode action =
          Overlord.action("segmentAllocate")
              .put("dataSource", record.dataSource())
              .put("timestamp", DateTimes.utc(segment.firstTime()).toString())
              .put("queryGranularity", "none")
              .put("sequenceName", id + "_" + descriptors.size())
              .put("skipSegmentLineageCheck", true)
              .put("taskLockType", "APPEND")
              .set("preferredSegmentGranularity", DruidJson.read(granularity, JsonNode.class));
      JsonNode given = await(action, segment.span(), waiting);
      Interval interval = Descriptors.interval(given);
      if (!interval.contains(segment.firstTime()) || !interval.contains(segment.lastTime())) {
        throw new IngotException(
            "Druid offers the interval "
                + interval
                + " for a segment whose rows run from "
                + DateTimes.utc(segment.firstTime())
                + " to "
                + DateTimes.utc(segment.lastTime())
                + ", and would hide the rows outside it; append with the segmentGranularity that the datasource has there");
      }
      Descriptors.checkPartition(given, 0);
      descriptors.add(
          Descriptors.of(
              folder,
              record.dataSource(),
              segment,
              interval.toString(),
              Descriptors.version(given),
              given.path("shardSpec")));
    }
    return descriptors;
  }

  /** The Overlord answers these two cases as it does a lock that is taken, or not at all. */
  private void checkAppendable(CommitRecord record) throws IOException {
    for (JsonNode segment :
        Replacement.visible(
            overlord.used(record.dataSource(), record.intervals()), record.intervals())) {
      Descriptors.checkPartition(segment, 1);
      if (segment.path("shardSpec").path("numCorePartitions").asInt() < 0
          || segment.path("shardSpec").path("type").asText().equals("none")) {
        throw new IngotException(
            "Druid cannot append to "
                + Descriptors.id(segment)
                + ", whose shards index_hadoop made closed to additions; compact or replace that interval first");
      }
    }
  }

  /** A null result means "not now", or that a rival has ended this lease. */
  private JsonNode await(ObjectNode action, Interval interval, Backoff waiting) throws IOException {
    JsonNode result = overlord.act(task, action);
    while (!result.isObject()) {
      if (!overlord.isRunning(id)) {
        throw new TransientException("its lease " + id + " was ended");
      }
      waiting.pause(
          "cannot publish to " + overlord.address(),
          new TransientException(
              "another Druid task, of the same or a higher priority, holds a lock on " + interval));
      result = overlord.act(task, action);
    }
    return result;
  }

  private void send(ObjectNode action, List<ObjectNode> descriptors, String dataSource)
      throws IOException {
    action.putArray("segments").addAll(descriptors);
    JsonNode result = overlord.act(task, action);
    if (!result.path("success").asBoolean()) {
      throw new TransientException(
          "the commit to " + dataSource + " was refused: " + result.path("errorMsg").asText());
    }
  }

  @Override
  public void close() {
    end();
    try {
      Runtime.getRuntime().removeShutdownHook(onExit);
    } catch (IllegalStateException e) {
      return; // the process is exiting, and the hook finds nothing left to do
    }
  }

  /** If the Overlord cannot be reached, the job's next try ends the lease, or it runs out. */
  private synchronized void end() {
    boolean interrupted = Thread.interrupted();
    for (int tries = 0; tries < TRIES_TO_END && !ended; tries++) {
      try {
        overlord.shutDown(id);
        ended = true;
      } catch (IOException | IngotException e) {
        ended = e instanceof IngotException;
      }
    }
    ended = true;
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
