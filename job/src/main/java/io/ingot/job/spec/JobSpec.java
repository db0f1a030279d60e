package io.ingot.job.spec;

import org.apache.flink.configuration.Configuration;
import io.ingot.druid.DruidSettings;
import java.time.Duration;
import io.ingot.job.IngotOptions;
import io.ingot.druid.record.Intent;
import org.jspecify.annotations.Nullable;
import java.util.Objects;
import java.util.Optional;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.operator.StreamTime;
/**
 * A spec, read and checked.
 *
 * @param stream null unless it is a stream's, whose {@code input} is empty
 * @param identity the parts that say which rows it makes, as text
 */
public record JobSpec(ReadSpec read, DruidSettings druid, BatchInput input, @Nullable StreamSpec stream, Intent intent, Destination destination, String identity) {
  public StreamTime streamTime(Configuration config) {
    Optional<Long> fresher = config.getOptional(IngotOptions.PUBLISH_EVERY).map(Duration::toMillis);
    Long handoff = stream == null ? null : stream.handoffPeriod();
    return new StreamTime(
        fresher.orElse(Objects.requireNonNullElse(handoff, Duration.ofHours(1).toMillis())), fresher.isPresent(), config.get(IngotOptions.LATENESS).toMillis(),
        stream == null ? Long.MIN_VALUE : stream.notBefore(),
        stream == null ? StreamTime.NO_LIMIT : stream.mostBehind(),
        stream == null ? StreamTime.NO_LIMIT : stream.mostAhead());
  }
}
