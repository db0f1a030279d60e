package io.ingot.kafka.source;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each partition to one reader, and looks out for new ones. A name is assigned once: its
 * reader follows it when the topic is deleted or made anew.
 */
final class PartitionEnumerator implements SplitEnumerator<PartitionSplit, KnownPartitions> {
  static final long DISCOVERY_MILLIS = 10_000;

  private static final Logger LOG = LoggerFactory.getLogger(PartitionEnumerator.class);

  /** Tells a reader that it has all of its partitions for now, which may be none. */
  record AllAssigned() implements SourceEvent {}

  private final SplitEnumeratorContext<PartitionSplit> context;
  private final @Nullable Topics toDiscover;
  private final Set<TopicPartition> assigned;
  private final Map<TopicPartition, PartitionSplit> unassigned = new HashMap<>();
  private @Nullable Admin admin;

  PartitionEnumerator(
      SplitEnumeratorContext<PartitionSplit> context,
      @Nullable Topics toDiscover,
      KnownPartitions restored,
      Map<TopicPartition, Position> start) {
    this.context = context;
    this.toDiscover = toDiscover;
    assigned = new HashSet<>(restored.assigned());
    restored.unassigned().forEach(split -> unassigned.put(split.partition(), split));
    start.forEach(this::addIfNew);
  }

  private void addIfNew(TopicPartition partition, Position position) {
    if (!assigned.contains(partition)) {
      unassigned.putIfAbsent(partition, new PartitionSplit(partition, position));
    }
  }

  @Override
  public void start() {
    Topics topics = toDiscover;
    if (topics != null) {
      Admin client = topics.admin();
      admin = client;
      context.callAsync(
          () -> topics.positions(client, true),
          this::discovered,
          DISCOVERY_MILLIS,
          DISCOVERY_MILLIS);
    }
  }

  /** A failure waits for the next round: the readers report what lasts. */
  private void discovered(
      @Nullable Map<TopicPartition, Position> beginnings, @Nullable Throwable failure) {
    if (beginnings == null) {
      LOG.info("Cannot look for new partitions now", failure);
      return;
    }
    beginnings.forEach(this::addIfNew);
    context.registeredReaders().keySet().forEach(this::assign);
  }

  @Override
  public void addReader(int reader) {
    assign(reader);
    context.sendEventToSourceReader(reader, new AllAssigned());
  }

  private void assign(int reader) {
    List<PartitionSplit> splits =
        unassigned.values().stream().filter(split -> ownerOf(split.partition()) == reader).toList();
    for (PartitionSplit split : splits) {
      LOG.info(
          "Reader {} takes {} from offset {}",
          reader,
          split.partition(),
          split.position().offset());
      unassigned.remove(split.partition());
      assigned.add(split.partition());
    }
    if (!splits.isEmpty()) {
      context.assignSplits(new SplitsAssignment<>(Map.of(reader, splits)));
    }
  }

  private int ownerOf(TopicPartition partition) {
    return Math.floorMod(
        partition.topic().hashCode() + (long) partition.partition(), context.currentParallelism());
  }

  @Override
  public void addSplitsBack(List<PartitionSplit> splits, int reader) {
    for (PartitionSplit split : splits) {
      assigned.remove(split.partition());
      unassigned.put(split.partition(), split);
    }
  }

  @Override
  public KnownPartitions snapshotState(long checkpoint) {
    return new KnownPartitions(Set.copyOf(assigned), List.copyOf(unassigned.values()));
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {}

  @Override
  public void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }
}
