package io.ingot.job.spec;

import io.ingot.core.time.Bucketing;
import io.ingot.druid.DruidSettings;
import io.ingot.druid.record.Intent;
import io.ingot.job.IngotOptions;
import io.ingot.job.OtherTable;
import io.ingot.job.operator.StreamTime;
import io.ingot.job.parse.ReadSpec;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * A spec, read and checked.
 *
 * @param other null if the target is Druid
 * @param stream null unless it is a stream's, whose {@code input} is empty
 * @param identity the parts that say which rows it makes, as text
 */
public record JobSpec(
    ReadSpec read,
    DruidSettings druid,
    List<ViewSpec> views,
    @Nullable OtherTable other,
    BatchInput input,
    @Nullable StreamSpec stream,
    Intent intent,
    Destination destination,
    String identity) {
  /** The base, then its views. */
  public List<DruidSettings> tables() {
    return Stream.concat(Stream.of(druid), views.stream().map(ViewSpec::druid)).toList();
  }

  /** This spec as a batch that replaces one interval. */
  public JobSpec replacing(Interval interval) {
    Bucketing bucketing =
        new Bucketing(
            read.bucketing().segmentGranularity(),
            read.bucketing().queryGranularity(),
            List.of(interval));
    views.forEach(
        view ->
            ViewsReader.checkCovers(bucketing, view.view().bucketing(), view.druid().dataSource()));
    return new JobSpec(
        read.within(bucketing),
        druid,
        views,
        other,
        input,
        null,
        new Intent(
            false,
            false,
            null,
            bucketing.segmentGranularity(),
            other == null ? List.of(interval.toString()) : List.of(),
            null),
        destination,
        identity);
  }

  public StreamTime streamTime(Configuration config) {
    Optional<Long> fresher = config.getOptional(IngotOptions.PUBLISH_EVERY).map(Duration::toMillis);
    Long handoff = stream == null ? null : stream.handoffPeriod();
    return new StreamTime(
        fresher.orElse(Objects.requireNonNullElse(handoff, Duration.ofHours(1).toMillis())),
        fresher.isPresent(),
        config.get(IngotOptions.LATENESS).toMillis(),
        stream == null ? Long.MIN_VALUE : stream.notBefore(),
        stream == null ? StreamTime.NO_LIMIT : stream.maxBehind(),
        stream == null ? StreamTime.NO_LIMIT : stream.maxAhead());
  }
}
