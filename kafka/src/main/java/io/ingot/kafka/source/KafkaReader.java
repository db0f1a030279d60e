package io.ingot.kafka.source;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.ingot.core.IngotException;
import io.ingot.io.retry.Failures;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls on the task's own thread, so that a checkpoint's offsets are exactly those of the records
 * before its barrier.
 *
 * <p>Kafka's consumer never tells which topic stood behind a name. So a poll in which its metadata
 * was updated is held back, until the brokers have confirmed the ids in the positions.
 */
final class KafkaReader implements SourceReader<PollResult, PartitionSplit> {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaReader.class);
  private static final Duration POLL = Duration.ofMillis(50);
  private static final long IDLE_MILLIS = 20;
  private static final long STATUS_MILLIS = 250;

  private final Topics topics;
  private final @Nullable Map<TopicPartition, Position> stop;
  private final SourceReaderMetricGroup metrics;
  private final Admin admin;
  private final EndWatcher ends;
  private final PollGuard guard = new PollGuard();
  private final Map<TopicPartition, Position> positions = new ConcurrentHashMap<>();

  /** Null after any change of partitions, so that nothing fetched before it is used. */
  private @Nullable KafkaConsumer<byte[], byte[]> consumer;

  /** The question for the topics' ids. Nothing is read while it is open. */
  private @Nullable CompletableFuture<Map<String, Topics.Description>> check;

  private @Nullable ConsumerRecords<byte[], byte[]> held;
  private @Nullable OffsetOutOfRangeException outOfRange;

  /** Waits for a checkpoint, as the records read since the last one cannot be read again. */
  private @Nullable IngotException loss;

  private @Nullable Long checkpointAfterLoss;
  private boolean hasUnsavedRecords;
  private CompletableFuture<Void> available = new CompletableFuture<>();
  private boolean allAssigned;
  private long lastCheck;
  private long lastStatus;
  private volatile long lag;

  KafkaReader(
      Topics topics,
      @Nullable Map<TopicPartition, Position> stop,
      SourceReaderMetricGroup metrics) {
    this.topics = topics;
    this.stop = stop;
    this.metrics = metrics;
    metrics.setPendingRecordsGauge(() -> lag);
    admin = topics.admin();
    ends = new EndWatcher(topics, admin);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<PollResult> output) {
    try {
      return allAssigned ? read(output) : InputStatus.NOTHING_AVAILABLE;
    } catch (IngotException e) {
      throw Failures.forFlink(e);
    }
  }

  private InputStatus read(ReaderOutput<PollResult> output) {
    if (check != null && check.isDone() && loss == null) {
      finishCheck(check);
    }
    if (loss != null && (stop != null || !hasUnsavedRecords)) {
      throw loss;
    } else if (loss != null) {
      return idle();
    }
    Set<TopicPartition> finished =
        positions.entrySet().stream()
            .filter(at -> at.getValue().retired() || at.getValue().offset() >= stopOf(at.getKey()))
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    boolean allFinished = finished.size() == positions.size();
    boolean done = stop != null && check == null && allFinished;
    if (done || System.currentTimeMillis() - lastStatus >= STATUS_MILLIS) {
      lastStatus = System.currentTimeMillis();
      Map<TopicPartition, Long> offsets = Maps.transformValues(live(), Position::offset);
      if (!done) {
        ends.update(offsets);
      }
      lag = ends.lag(offsets);
      output.collect(new PollResult.Status(Map.copyOf(positions), ends.readUpTo(), finished, lag));
    }
    if (done) {
      return InputStatus.END_OF_INPUT;
    }
    if (check == null && held == null && !allFinished) {
      poll(finished);
    }
    // No consumer watches a retired partition, whose topic may come back.
    if (check == null
        && !finished.isEmpty()
        && stop == null
        && lastStatus - lastCheck >= PartitionEnumerator.DISCOVERY_MILLIS) {
      startCheck();
    }
    ConsumerRecords<byte[], byte[]> polled = held;
    if (check != null || polled == null) {
      return idle();
    }
    held = null;
    emit(polled, output);
    return polled.isEmpty() && lag == 0 ? idle() : InputStatus.MORE_AVAILABLE;
  }

  /**
   * Waiting inside a poll would count as busy time, which an autoscaler answers with more tasks.
   */
  private InputStatus idle() {
    available =
        new CompletableFuture<Void>().completeOnTimeout(null, IDLE_MILLIS, TimeUnit.MILLISECONDS);
    return InputStatus.NOTHING_AVAILABLE;
  }

  private Map<TopicPartition, Position> live() {
    return Maps.filterValues(positions, position -> !position.retired());
  }

  private long stopOf(TopicPartition partition) {
    return stop == null ? Long.MAX_VALUE : plannedEnd(partition).orElse(0L);
  }

  /** The offset to stop at, if there is one in the topic that is being read. */
  private Optional<Long> plannedEnd(TopicPartition partition) {
    return Optional.ofNullable(stop == null ? null : stop.get(partition))
        .filter(end -> requireNonNull(positions.get(partition)).isIn(end.topicId()))
        .map(Position::offset);
  }

  private void poll(Set<TopicPartition> finished) {
    try {
      if (consumer == null) {
        consumer = topics.consumer(guard);
        Topics.seek(consumer, live());
      }
      if (stop != null) {
        consumer.pause(finished.stream().filter(live()::containsKey).toList());
      }
      guard.beginPoll();
      held = consumer.poll(lag > 0 ? POLL : Duration.ZERO);
    } catch (OffsetOutOfRangeException e) {
      outOfRange = e;
    } catch (InterruptException e) {
      throw e;
    } catch (KafkaException e) {
      throw topics.failure(e);
    }
    if (guard.takeMetadataUpdate() || outOfRange != null) {
      startCheck();
    }
  }

  private void startCheck() {
    lastCheck = System.currentTimeMillis();
    check = topics.describe(admin);
  }

  private void finishCheck(CompletableFuture<Map<String, Topics.Description>> answer) {
    Map<String, Topics.Description> present;
    try {
      present = topics.await(answer);
    } catch (IngotException e) {
      if (!Failures.isTransient(e)) {
        throw e;
      }
      LOG.info("Waiting for Kafka: {}", e.getMessage());
      startCheck();
      return;
    }
    check = null;
    try {
      positions.keySet().forEach(partition -> follow(partition, present));
    } catch (IngotException e) {
      loss = e;
    }
    if (outOfRange != null && loss == null) {
      loss = topics.gap(requireNonNull(consumer), outOfRange);
    }
  }

  private void follow(TopicPartition partition, Map<String, Topics.Description> present) {
    Position before = requireNonNull(positions.get(partition));
    Position after = topics.follow(partition, before, present);
    long end = plannedEnd(partition).orElse(ends.lastSeen(partition));
    positions.put(partition, after);
    if (!after.equals(before)) {
      lastStatus = 0;
    }
    if (after.retired() != before.retired()
        || (!after.retired() && !before.isIn(after.topicId()))) {
      ends.forget(partition);
      closeConsumer();
      if (!before.retired()) {
        LOG.warn(
            "The topic of {} was deleted. It had been read up to offset {}, and any later record is lost",
            partition,
            before.offset());
        if (end > before.offset()) {
          throw Gaps.deletedUnread(partition, before.offset(), end);
        }
      }
      if (!after.retired()) {
        LOG.info("{} is back, and is read from offset {}", partition, after.offset());
      }
    } else if (!after.retired() && plannedEnd(partition).orElse(after.offset()) < after.offset()) {
      throw Gaps.endsBefore(partition, after.offset());
    }
  }

  private void emit(ConsumerRecords<byte[], byte[]> polled, ReaderOutput<PollResult> output) {
    // The next offsets also pass over transaction markers and aborted records.
    for (Map.Entry<TopicPartition, OffsetAndMetadata> next : polled.nextOffsets().entrySet()) {
      TopicPartition partition = next.getKey();
      List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
      long limit = stopOf(partition);
      Optional<Integer> epoch = next.getValue().leaderEpoch();
      if (next.getValue().offset() > limit) {
        records = records.stream().filter(record -> record.offset() < limit).toList();
        epoch =
            records.stream()
                .filter(record -> record.offset() == limit - 1)
                .findAny()
                .flatMap(ConsumerRecord::leaderEpoch);
      }
      metrics.getIOMetricGroup().getNumRecordsInCounter().inc(records.size());
      output.collect(new PollResult.Records(partition, records));
      positions.put(
          partition,
          requireNonNull(positions.get(partition))
              .at(Math.min(next.getValue().offset(), limit), epoch));
      hasUnsavedRecords = true;
    }
  }

  @Override
  public void addSplits(List<PartitionSplit> splits) {
    for (PartitionSplit split : splits) {
      TopicPartition partition = split.partition();
      positions.put(partition, split.position());
      // Under the name that the operator's autoscaler counts partitions by.
      metrics
          .addGroup("KafkaSourceReader")
          .addGroup("topic", partition.topic())
          .addGroup("partition", String.valueOf(partition.partition()))
          .gauge("currentOffset", () -> requireNonNull(positions.get(partition)).offset());
    }
    closeConsumer();
    lastStatus = 0;
    // A job that only publishes what its state holds needs no broker.
    if (stop == null || !stop.isEmpty()) {
      startCheck();
    }
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    allAssigned = true;
    available.complete(null);
  }

  @Override
  public List<PartitionSplit> snapshotState(long checkpoint) {
    if (loss != null && checkpointAfterLoss == null) {
      checkpointAfterLoss = checkpoint;
    }
    return positions.entrySet().stream()
        .map(entry -> new PartitionSplit(entry.getKey(), entry.getValue()))
        .toList();
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    if (checkpointAfterLoss != null && checkpoint >= checkpointAfterLoss) {
      hasUnsavedRecords = false;
    }
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public void start() {}

  @Override
  public void notifyNoMoreSplits() {}

  private void closeConsumer() {
    held = null;
    outOfRange = null;
    if (consumer != null) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
      consumer = null;
    }
  }

  @Override
  public void close() {
    try {
      closeConsumer();
    } finally {
      admin.close(Duration.ZERO);
    }
  }
}
