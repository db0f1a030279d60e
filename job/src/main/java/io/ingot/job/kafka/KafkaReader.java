package io.ingot.job.kafka;

import io.ingot.core.IngotException;
import io.ingot.sink.Failures;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Polls on the task's own thread, so that a checkpoint's offsets are exactly those of the records
 * before its barrier.
 */
final class KafkaReader implements SourceReader<Polled, PartitionSplit> {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final long IDLE_MILLIS = 20;
  private static final long STATUS_MILLIS = 250;

  private final Topics topics;
  private final @Nullable Map<TopicPartition, Long> stop;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final EndWatcher ends;
  private final SourceReaderMetricGroup metrics;

  /** The next offset of each partition. */
  private final Map<TopicPartition, Long> positions = new ConcurrentHashMap<>();

  private CompletableFuture<Void> available = new CompletableFuture<>();
  private boolean allDealt;
  private long lastStatus;
  private volatile long lag;

  KafkaReader(
      Topics topics, @Nullable Map<TopicPartition, Long> stop, SourceReaderMetricGroup metrics) {
    this.topics = topics;
    this.stop = stop;
    consumer = topics.consumer();
    ends = new EndWatcher(topics.admin());
    this.metrics = metrics;
    metrics.setPendingRecordsGauge(() -> lag);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Polled> output) throws IOException {
    if (!allDealt) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    Set<TopicPartition> finished =
        positions.entrySet().stream()
            .filter(at -> at.getValue() >= stopOf(at.getKey()))
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    boolean done = stop != null && finished.size() == positions.size();
    if (done || System.currentTimeMillis() - lastStatus >= STATUS_MILLIS) {
      lastStatus = System.currentTimeMillis();
      if (!done) {
        ends.update(positions);
      }
      lag = ends.lag(positions);
      output.collect(new Polled.Status(Map.copyOf(positions), ends.readUpTo(), finished, lag));
    }
    if (done) {
      return InputStatus.END_OF_INPUT;
    }
    consumer.pause(finished);
    ConsumerRecords<byte[], byte[]> polled = positions.isEmpty() ? ConsumerRecords.empty() : poll();
    emit(polled, output);
    if (polled.isEmpty() && lag == 0) {
      // Waiting inside a poll would count as busy time, which an autoscaler answers with more
      // tasks.
      available =
          new CompletableFuture<Void>().completeOnTimeout(null, IDLE_MILLIS, TimeUnit.MILLISECONDS);
      return InputStatus.NOTHING_AVAILABLE;
    }
    return InputStatus.MORE_AVAILABLE;
  }

  private long stopOf(TopicPartition partition) {
    return stop == null ? Long.MAX_VALUE : stop.getOrDefault(partition, 0L);
  }

  private ConsumerRecords<byte[], byte[]> poll() {
    try {
      return consumer.poll(lag > 0 ? POLL : Duration.ZERO);
    } catch (OffsetOutOfRangeException e) {
      throw Failures.forFlink(gap(e.offsetOutOfRangePartitions()));
    } catch (InterruptException e) {
      throw e;
    } catch (KafkaException e) {
      throw Failures.forFlink(topics.failure(e));
    }
  }

  private void emit(ConsumerRecords<byte[], byte[]> polled, ReaderOutput<Polled> output) {
    for (TopicPartition partition : polled.partitions()) {
      List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
      long limit = stopOf(partition);
      boolean passesStop = records.get(records.size() - 1).offset() >= limit;
      List<ConsumerRecord<byte[], byte[]>> wanted =
          passesStop
              ? records.stream().filter(record -> record.offset() < limit).toList()
              : records;
      metrics.getIOMetricGroup().getNumRecordsInCounter().inc(wanted.size());
      output.collect(new Polled.Records(partition, wanted));
    }
    // These also pass over transaction markers and aborted records.
    polled
        .nextOffsets()
        .forEach(
            (partition, next) ->
                positions.put(partition, Math.min(next.offset(), stopOf(partition))));
  }

  private IngotException gap(Map<TopicPartition, Long> wanted) {
    Map<TopicPartition, Long> first;
    try {
      first = consumer.beginningOffsets(wanted.keySet());
    } catch (KafkaException e) {
      return topics.failure(e);
    }
    String gaps =
        wanted.entrySet().stream()
            .map(
                entry ->
                    entry.getValue() < first.getOrDefault(entry.getKey(), 0L)
                        ? "offsets "
                            + entry.getValue()
                            + " to "
                            + (first.getOrDefault(entry.getKey(), 0L) - 1)
                            + " of "
                            + entry.getKey()
                            + " were deleted before they were read"
                        : entry.getKey()
                            + " ends before offset "
                            + entry.getValue()
                            + ", so it was truncated or made anew")
            .sorted()
            .collect(Collectors.joining("; "));
    return new IngotException(
        gaps
            + ". To publish what was read, run with --until-now. To accept the gap, then go on with --start-offsets FILE");
  }

  @Override
  public void addSplits(List<PartitionSplit> splits) {
    splits.forEach(split -> positions.put(split.partition(), split.offset()));
    consumer.assign(positions.keySet());
    for (PartitionSplit split : splits) {
      TopicPartition partition = split.partition();
      consumer.seek(partition, split.offset());
      // Under the name that the operator's autoscaler counts partitions by.
      metrics
          .addGroup("KafkaSourceReader")
          .addGroup("topic", partition.topic())
          .addGroup("partition", String.valueOf(partition.partition()))
          .gauge("currentOffset", () -> positions.get(partition));
    }
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    allDealt = true;
    available.complete(null);
  }

  @Override
  public List<PartitionSplit> snapshotState(long checkpoint) {
    return positions.entrySet().stream()
        .map(entry -> new PartitionSplit(entry.getKey(), entry.getValue()))
        .toList();
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public void start() {}

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() {
    try (ends) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }
}
