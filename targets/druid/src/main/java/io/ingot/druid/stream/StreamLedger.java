package io.ingot.druid.stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.druid.publish.CommitFiles;
import io.ingot.druid.publish.Descriptors;
import io.ingot.druid.publish.Ledger;
import io.ingot.druid.publish.StoragePublisher;
import io.ingot.druid.publish.Timeline;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Intent;
import io.ingot.druid.record.Receipt;
import io.ingot.druid.record.StagedSegment;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.StreamLog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * A stream's commits: each takes the next number in the {@link StreamLog}, then appends.
 *
 * @param key the stream's own, for as long as its state lives
 * @param base the last commit before the job's state began, from which the sink counts on
 * @param publisher null to commit in deep storage alone
 * @param finished written once a job that was to end has published everything, if anyone wants to
 *     know
 */
public record StreamLedger(
    StreamLog log,
    String dataSource,
    String key,
    long base,
    String lineage,
    Intent intent,
    @Nullable StreamPublisher publisher,
    @Nullable Location finished)
    implements Ledger {

  /** The version that Druid too gives to an interval's first append. */
  private static final String FIRST_VERSION = "1970-01-01T00:00:00.000Z";

  @Override
  public Location folder() {
    return log.folder();
  }

  @Override
  public boolean isStream() {
    return true;
  }

  @Override
  public void resume(long sequence) throws IOException {
    log.checkNotPast(base + sequence);
  }

  @Override
  public void commit(long sequence, List<StagedSegment> segments) throws IOException {
    long number = base + sequence;
    CommitRecord record = new CommitRecord(dataSource, intent, segments);
    boolean triedBefore = !log.ids(number).isEmpty();
    if (!triedBefore) {
      CommitFiles.checkSizes(folder(), record);
    }
    log.claim(number, record.id(), record);
    Receipt receipt = log.receipt(number, Receipt.class);
    if (receipt == null) {
      receipt =
          publisher == null
              ? new Receipt(
                  StoragePublisher.ADDRESS, record.id(), numberInStorage(record), List.of())
              : new Receipt(
                  publisher.overlord().address(),
                  record.id(),
                  publisher.publish(log, key, number, record, triedBefore),
                  List.of());
      log.add(number, receipt);
    }
    CommitFiles.writeDescriptors(folder(), receipt);
  }

  @Override
  public void finish(long sequence) throws IOException {
    StreamLog.markFinished(finished, base + sequence);
  }

  /** Each file takes the next partition of its interval's latest version, as it would in Druid. */
  private List<ObjectNode> numberInStorage(CommitRecord record) throws IOException {
    Map<String, JsonNode> last = new HashMap<>();
    List<ObjectNode> descriptors = new ArrayList<>();
    for (StagedSegment segment : record.segments()) {
      JsonNode before =
          last.containsKey(segment.interval())
              ? last.get(segment.interval())
              : lastInStorage(segment.span());
      ObjectNode shardSpec =
          JsonNodeFactory.instance
              .objectNode()
              .put("type", "numbered")
              .put("partitionNum", before == null ? 0 : Descriptors.partition(before) + 1)
              .put(
                  "partitions",
                  before == null ? 0 : before.path("shardSpec").path("partitions").asInt());
      ObjectNode descriptor =
          Descriptors.of(
              folder(),
              dataSource,
              segment,
              segment.interval(),
              before == null ? FIRST_VERSION : Descriptors.version(before),
              shardSpec);
      Descriptors.checkPartition(descriptor, 0);
      descriptors.add(descriptor);
      last.put(segment.interval(), descriptor);
    }
    return descriptors;
  }

  private @Nullable JsonNode lastInStorage(Interval interval) throws IOException {
    return Timeline.inStorage(folder(), List.of(interval)).stream()
        .filter(segment -> Descriptors.interval(segment).equals(interval))
        .max(Comparator.comparing(Descriptors::version).thenComparingInt(Descriptors::partition))
        .orElse(null);
  }
}
