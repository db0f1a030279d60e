package io.ingot.job.kafka;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.Secret;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The topics that a stream reads, and how to reach them.
 *
 * @param name a topic, or a regular expression for several
 * @param properties for Kafka's clients; any of them may be a password
 */
public record Topics(String name, boolean isPattern, Map<String, Secret> properties)
    implements Serializable {
  private static final Pattern SECRET_KEYS =
      Pattern.compile(".*(password|jaas|secret|keystore\\.key).*");

  /** Kafka's defaults suit small batches, and take a minute to report a wrong address. */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "max.poll.records",
          "5000",
          "receive.buffer.bytes",
          "-1",
          "request.timeout.ms",
          "15000",
          "default.api.timeout.ms",
          "15000",
          "enable.metrics.push",
          "false");

  /** Offsets live in Flink's state, and a gap in them must never be skipped. */
  private static final Map<String, String> FIXED =
      Map.of(
          "enable.auto.commit",
          "false",
          "auto.offset.reset",
          "none",
          "isolation.level",
          "read_committed",
          "allow.auto.create.topics",
          "false");

  private Properties clientProperties() {
    Properties all = new Properties();
    all.putAll(DEFAULTS);
    properties.forEach((key, value) -> all.put(key, value.reveal()));
    all.putAll(FIXED);
    all.remove("group.id");
    return all;
  }

  KafkaConsumer<byte[], byte[]> consumer() {
    try {
      return new KafkaConsumer<>(
          clientProperties(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
    } catch (KafkaException e) {
      throw failure(e);
    }
  }

  Admin admin() {
    try {
      return Admin.create(clientProperties());
    } catch (KafkaException e) {
      throw failure(e);
    }
  }

  /** Each partition's first offset, or the one after its last committed record. */
  public Map<TopicPartition, Long> offsets(boolean earliest) {
    Admin admin = admin();
    try {
      Map<TopicPartition, Long> offsets = offsets(admin, earliest);
      if (offsets.isEmpty() && !isPattern) {
        throw new IngotException("Kafka has no topic " + Messages.quote(name));
      }
      return offsets;
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  Map<TopicPartition, Long> offsets(Admin admin, boolean earliest) {
    List<String> topics =
        await(admin.listTopics().names()).stream()
            .filter(topic -> isPattern ? topic.matches(name) : topic.equals(name))
            .toList();
    List<TopicPartition> partitions =
        await(admin.describeTopics(topics).allTopicNames()).values().stream()
            .flatMap(
                topic ->
                    topic.partitions().stream()
                        .map(partition -> new TopicPartition(topic.name(), partition.partition())))
            .toList();
    return await(offsets(admin, partitions, earliest));
  }

  static KafkaFuture<Map<TopicPartition, Long>> offsets(
      Admin admin, Collection<TopicPartition> partitions, boolean earliest) {
    Map<TopicPartition, OffsetSpec> wanted =
        partitions.stream()
            .collect(
                Collectors.toMap(
                    partition -> partition,
                    partition -> earliest ? OffsetSpec.earliest() : OffsetSpec.latest()));
    return admin
        .listOffsets(wanted, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
        .all()
        .thenApply(
            found ->
                found.entrySet().stream()
                    .collect(
                        Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().offset())));
  }

  /** Hands over about so many of the latest records, and returns how many the topics hold. */
  public long readLatest(int count, Consumer<ConsumerRecord<byte[], byte[]>> taker) {
    Map<TopicPartition, Long> first = offsets(true);
    Map<TopicPartition, Long> ends = offsets(false);
    try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
      consumer.assign(ends.keySet());
      ends.forEach(
          (partition, end) ->
              consumer.seek(
                  partition,
                  Math.max(first.getOrDefault(partition, 0L), end - count / ends.size() - 1)));
      Instant deadline = Instant.now().plusSeconds(30);
      while (Instant.now().isBefore(deadline)
          && ends.entrySet().stream()
              .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        consumer.poll(Duration.ofMillis(100)).forEach(taker);
      }
    } catch (KafkaException e) {
      throw failure(e);
    }
    return ends.entrySet().stream()
        .mapToLong(end -> end.getValue() - first.getOrDefault(end.getKey(), 0L))
        .sum();
  }

  /** Fails unless every record from a time on is still there, up to some offsets. */
  public void checkRetained(long since, Map<TopicPartition, Long> ends) {
    Admin admin = admin();
    try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
      List<ConfigResource> topics =
          ends.keySet().stream()
              .map(partition -> new ConfigResource(ConfigResource.Type.TOPIC, partition.topic()))
              .distinct()
              .toList();
      await(admin.describeConfigs(topics).all())
          .forEach(
              (topic, config) -> {
                if (config.get("cleanup.policy").value().contains("compact")) {
                  throw new IngotException(
                      "the topic "
                          + topic.name()
                          + " is compacted, so Kafka may have removed rows of the interval");
                }
              });
      await(offsets(admin, ends.keySet(), true))
          .forEach(
              (partition, first) -> {
                // The first record at or after time 0 is the oldest one.
                OffsetAndTimestamp oldest =
                    first == 0
                        ? null
                        : consumer.offsetsForTimes(Map.of(partition, 0L)).get(partition);
                if (first > 0 && (oldest == null || oldest.timestamp() >= since)) {
                  throw new IngotException(
                      "retention may have removed rows of the interval: "
                          + partition
                          + " has lost its offsets below "
                          + first
                          + (oldest == null
                              ? ""
                              : ", and now starts at " + Instant.ofEpochMilli(oldest.timestamp())));
                }
              });
    } catch (KafkaException e) {
      throw failure(e);
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  private <T> T await(KafkaFuture<T> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw failure(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure(e);
    }
  }

  /**
   * Kafka's exception is left behind, as it may quote a password. One that may pass gets an
   * IOException as its cause.
   */
  IngotException failure(Exception e) {
    Throwable root = Throwables.getRootCause(e);
    boolean inLogin =
        Arrays.stream(root.getStackTrace())
            .anyMatch(frame -> frame.getClassName().contains(".Jaas"));
    String cause = inLogin ? "sasl.jaas.config is missing or malformed" : Messages.cause(e);
    for (Map.Entry<String, Secret> property : properties.entrySet()) {
      cause =
          SECRET_KEYS.matcher(property.getKey()).matches()
              ? property.getValue().scrub(cause)
              : cause;
    }
    String message =
        "cannot read "
            + Messages.quote(name)
            + " from Kafka at "
            + requireNonNull(properties.get("bootstrap.servers")).reveal()
            + ": "
            + cause;
    return Throwables.getCausalChain(e).stream().anyMatch(RetriableException.class::isInstance)
        ? new IngotException(message, new IOException(cause))
        : new IngotException(message);
  }
}
