package io.ingot.job.spec;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.job.kafka.Topics;
import io.ingot.job.operator.StreamTime;
import org.jspecify.annotations.Nullable;

/**
 * What only a Kafka supervisor spec says. Times are in milliseconds, as in {@link StreamTime}.
 *
 * @param fromEarliest where a first start begins: else at the topic's end
 * @param handoffPeriod null for the default
 * @param withoutConnection the spec without its {@code consumerProperties}, to keep beside state
 */
public record StreamSpec(
    Topics topics,
    boolean fromEarliest,
    @Nullable Long handoffPeriod,
    long notBefore,
    long maxBehind,
    long maxAhead,
    JsonNode withoutConnection)
    implements Mode {}
