package io.ingot.job.plan;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.Secret;
import io.ingot.input.format.MessageFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What only a Kafka supervisor spec says. Times are in milliseconds, as in {@link StreamTime}.
 *
 * @param columns null unless fields come from around a record's value
 * @param fromEarliest where a first start begins: else at the topic's end
 * @param handoffPeriod null for the default
 * @param withoutConnection the spec without its {@code consumerProperties}, to keep beside state
 */
public record KafkaInput(
    Subscription topics,
    MessageFormat format,
    @Nullable KafkaColumns columns,
    boolean fromEarliest,
    @Nullable Long handoffPeriod,
    long notBefore,
    long maxBehind,
    long maxAhead,
    JsonNode withoutConnection)
    implements Mode {
  /**
   * The topics to read, and how to reach them.
   *
   * @param name a topic, or a regular expression for several
   * @param properties for Kafka's clients; any of them may be a password
   */
  public record Subscription(String name, boolean isPattern, Map<String, Secret> properties) {}

  @Override
  public boolean streams() {
    return true;
  }
}
