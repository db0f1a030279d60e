package io.ingot.kafka.source;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Tells a topic from any other that has had its name.
 *
 * @param uuid null from brokers before Kafka 2.8
 */
public record TopicId(String cluster, @Nullable String uuid) implements Serializable {}
