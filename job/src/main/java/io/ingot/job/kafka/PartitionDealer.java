package io.ingot.job.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Gives each partition to one reader, and looks out for new ones. */
final class PartitionDealer implements SplitEnumerator<PartitionSplit, PartitionSplit[]> {
  static final long DEALT = -1;

  private static final long DISCOVERY_MILLIS = 10_000;

  /** Tells a reader that it has all of its partitions for now, which may be none. */
  record AllDealt() implements SourceEvent {}

  private final SplitEnumeratorContext<PartitionSplit> context;
  private final @Nullable Topics toDiscover;

  /** Each partition's offset, until a reader has it. */
  private final Map<TopicPartition, Long> partitions;

  private @Nullable Admin admin;

  PartitionDealer(
      SplitEnumeratorContext<PartitionSplit> context,
      @Nullable Topics toDiscover,
      Map<TopicPartition, Long> partitions) {
    this.context = context;
    this.toDiscover = toDiscover;
    this.partitions = partitions;
  }

  @Override
  public void start() {
    Topics topics = toDiscover;
    if (topics != null) {
      Admin client = topics.admin();
      admin = client;
      context.callAsync(
          () -> topics.offsets(client, true), this::discovered, DISCOVERY_MILLIS, DISCOVERY_MILLIS);
    }
  }

  /** A failure waits for the next round: the readers report what lasts. */
  private void discovered(
      @Nullable Map<TopicPartition, Long> beginnings, @Nullable Throwable failure) {
    if (beginnings != null) {
      beginnings.forEach(partitions::putIfAbsent);
      context.registeredReaders().keySet().forEach(this::deal);
    }
  }

  @Override
  public void addReader(int reader) {
    deal(reader);
    context.sendEventToSourceReader(reader, new AllDealt());
  }

  private void deal(int reader) {
    List<PartitionSplit> hand = new ArrayList<>();
    partitions.replaceAll(
        (partition, offset) -> {
          if (offset == DEALT
              || Math.floorMod(
                      partition.topic().hashCode() + (long) partition.partition(),
                      context.currentParallelism())
                  != reader) {
            return offset;
          }
          hand.add(new PartitionSplit(partition, offset));
          return DEALT;
        });
    if (!hand.isEmpty()) {
      context.assignSplits(new SplitsAssignment<>(Map.of(reader, hand)));
    }
  }

  @Override
  public void addSplitsBack(List<PartitionSplit> splits, int reader) {
    splits.forEach(split -> partitions.put(split.partition(), split.offset()));
  }

  @Override
  public PartitionSplit[] snapshotState(long checkpoint) {
    return partitions.entrySet().stream()
        .map(entry -> new PartitionSplit(entry.getKey(), entry.getValue()))
        .toArray(PartitionSplit[]::new);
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
