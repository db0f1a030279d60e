package io.ingot.job.spec;

import io.ingot.core.time.Bucketing;
import io.ingot.job.IngotOptions;
import io.ingot.job.operator.StreamTime;
import io.ingot.job.operator.View;
import io.ingot.job.parse.ReadSpec;
import io.ingot.sink.commit.CommitLog;
import io.ingot.sink.commit.CommitProtocol;
import io.ingot.sink.commit.Intent;
import io.ingot.sink.storage.Location;
import io.ingot.sink.targets.TableSpec;
import io.ingot.sink.targets.Target;
import io.ingot.sink.targets.TargetContext;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.joda.time.Interval;

/**
 * A spec, read and checked.
 *
 * @param tables the base, then one for each view
 * @param intent the base's
 * @param identity the parts that say which rows it makes, as text
 */
public record JobSpec(
    ReadSpec read,
    List<PlannedTable> tables,
    List<View> views,
    Mode mode,
    Intent intent,
    Destination destination,
    String identity) {

  /** A table, and what its target has made of it. */
  public record PlannedTable(TableSpec spec, Target target) {
    /** Commits to the table's folder below an output. */
    public CommitProtocol protocol(Location output, Configuration config) {
      return new CommitProtocol(
          new CommitLog(output.child(spec.name())),
          target.publisher(),
          config.get(TargetContext.COMMIT_TIMEOUT));
    }
  }

  /** The base's name. */
  public String name() {
    return tables.get(0).spec.name();
  }

  /** The base's target. */
  public Target target() {
    return tables.get(0).target;
  }

  public Intent intentOf(PlannedTable table) {
    return table.spec.role() == TableSpec.Role.VIEW
        ? intent.forView(table.spec.bucketing().segmentGranularity())
        : intent;
  }

  public JobSpec with(Intent other) {
    return new JobSpec(read, tables, views, mode, other, destination, identity);
  }

  /** This spec as a batch that replaces one interval. */
  public JobSpec replacing(Interval interval) {
    Bucketing bucketing =
        new Bucketing(
            read.bucketing().segmentGranularity(),
            read.bucketing().queryGranularity(),
            List.of(interval));
    tables.stream()
        .skip(1)
        .forEach(
            view -> ViewsReader.checkCovers(bucketing, view.spec.bucketing(), view.spec.name()));
    Intent replacing =
        Intent.replacing(bucketing.segmentGranularity())
            .dropping(target().dropsIntervals() ? List.of(interval.toString()) : List.of());
    return new JobSpec(
        read.within(bucketing),
        tables,
        views,
        BatchInput.empty(),
        replacing,
        destination,
        identity);
  }

  public StreamTime streamTime(Configuration config) {
    Optional<Long> fresher = config.getOptional(IngotOptions.PUBLISH_EVERY).map(Duration::toMillis);
    Optional<StreamSpec> kafka =
        mode instanceof StreamSpec stream ? Optional.of(stream) : Optional.empty();
    return new StreamTime(
        fresher
            .or(() -> kafka.map(StreamSpec::handoffPeriod))
            .orElse(Duration.ofHours(1).toMillis()),
        fresher.isPresent(),
        config.get(IngotOptions.LATENESS).toMillis(),
        kafka.map(StreamSpec::notBefore).orElse(Long.MIN_VALUE),
        kafka.map(StreamSpec::maxBehind).orElse(StreamTime.NO_LIMIT),
        kafka.map(StreamSpec::maxAhead).orElse(StreamTime.NO_LIMIT));
  }
}
