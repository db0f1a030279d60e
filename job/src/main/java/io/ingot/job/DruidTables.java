package io.ingot.job;

import com.google.common.base.Splitter;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.time.Bucketing;
import io.ingot.druid.DruidSettings;
import io.ingot.druid.DruidTarget;
import io.ingot.druid.publish.BatchLedger;
import io.ingot.druid.publish.LivePublisher;
import io.ingot.druid.publish.Publisher;
import io.ingot.druid.publish.StoragePublisher;
import io.ingot.druid.record.Intent;
import io.ingot.druid.record.Run;
import io.ingot.druid.stream.StreamLedger;
import io.ingot.druid.stream.StreamPublisher;
import io.ingot.job.operator.AuditFiles;
import io.ingot.job.spec.JobSpec;
import io.ingot.job.spec.ViewSpec;
import io.ingot.sink.Ending;
import io.ingot.sink.Target;
import io.ingot.sink.dictionary.DictionaryLock;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.RunStart;
import io.ingot.sink.storage.SegmentPaths;
import io.ingot.sink.storage.StreamLog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.druid.java.util.common.Intervals;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Sets a job's datasources up for writing: their ledgers, and the locks of their dictionaries,
 * which closing gives up.
 */
public record DruidTables(JobOutput output, Dictionaries dictionaries) implements AutoCloseable {
  /**
   * What a stream's state rests on.
   *
   * @param base the last commit before it, and {@code viewBases} that of each view
   * @param text see {@link Target#lineage}
   */
  public record Lineage(String key, long base, Map<String, Long> viewBases, String text) {}

  public static DruidTables batch(
      BatchPlan plan, Configuration config, Ending ending, boolean onCluster) {
    JobSpec spec = plan.spec();
    Run base = plan.runs().get(0);
    try {
      List<Target> targets = new ArrayList<>();
      for (DruidSettings table : spec.tables()) {
        Run run = plan.runs().get(targets.size());
        run.start(RunStart.of(plan.publisher().address(), onCluster));
        List<Bucketing> views =
            targets.isEmpty()
                ? spec.views().stream().map(view -> view.view().bucketing()).toList()
                : List.of();
        targets.add(
            new DruidTarget(
                table,
                new BatchLedger(
                    run,
                    table.dataSource(),
                    plan.intents().get(targets.size()),
                    plan.publisher(),
                    views,
                    targets.isEmpty() ? ending : () -> {})));
      }
      // An application's main runs again at each failover, and must then find the claim of the job
      // that Flink has recovered.
      Dictionaries dictionaries =
          lock(
              spec,
              config,
              base.folder(),
              plan.publisher(),
              onCluster ? base.job() : base.job() + "-" + base.key(),
              new DictionaryLock.Claim(
                  base.job(),
                  RunStart.of(
                      "the run " + base.name() + " of " + spec.druid().dataSource(), onCluster)));
      return of(
          spec,
          targets,
          dictionaries,
          new AuditFiles(base.books(), base.folder(), base.rejectsPrefix(), false));
    } catch (IOException e) {
      throw cannotWrite(base.folder(), e);
    }
  }

  /**
   * The books and the last commit are written, where a place is given, when a stream that was to
   * end has ended.
   */
  public static DruidTables stream(
      JobSpec spec,
      Configuration config,
      Location folder,
      @Nullable StreamPublisher publisher,
      Lineage lineage,
      @Nullable Location books,
      @Nullable Location finished,
      boolean onCluster)
      throws IOException {
    List<Target> targets = new ArrayList<>();
    targets.add(
        new DruidTarget(
            spec.druid(),
            new StreamLedger(
                new StreamLog(folder),
                spec.druid().dataSource(),
                lineage.key,
                lineage.base,
                lineage.text,
                spec.intent(),
                publisher,
                finished)));
    StreamPublisher withMarker =
        publisher == null
            ? null
            : new StreamPublisher(publisher.overlord(), publisher.patience(), true);
    for (ViewSpec view : spec.views()) {
      String dataSource = view.druid().dataSource();
      StreamLog log = new StreamLog(folder.parent().child(dataSource));
      Intent intent = spec.intent().forView(view.druid().bucketing().segmentGranularity());
      if (withMarker != null && !withMarker.prepare(log, dataSource, lineage.key, intent)) {
        throw new IngotException(StreamPublisher.foreignMarker(dataSource));
      }
      targets.add(
          new DruidTarget(
              view.druid(),
              new StreamLedger(
                  log,
                  dataSource,
                  lineage.key,
                  lineage.viewBases.getOrDefault(dataSource, 0L),
                  lineage.text,
                  intent,
                  withMarker,
                  null)));
    }
    Dictionaries dictionaries =
        lock(
            spec,
            config,
            folder,
            publisher == null
                ? new StoragePublisher()
                : new LivePublisher(publisher.overlord(), publisher.patience()),
            lineage.key,
            new DictionaryLock.Claim(
                lineage.key,
                RunStart.of("the stream into " + spec.druid().dataSource(), onCluster)));
    return of(
        spec,
        targets,
        dictionaries,
        new AuditFiles(books, folder, SegmentPaths.rejectsPrefix(lineage.key), true));
  }

  private static DruidTables of(
      JobSpec spec, List<Target> targets, Dictionaries dictionaries, AuditFiles audit) {
    return new DruidTables(
        new JobOutput(
            targets,
            spec.views().stream().map(ViewSpec::view).toList(),
            dictionaries.locks(),
            audit),
        dictionaries);
  }

  private static Dictionaries lock(
      JobSpec spec,
      Configuration config,
      Location folder,
      Publisher publisher,
      String key,
      DictionaryLock.Claim claim)
      throws IOException {
    return Dictionaries.lock(
        folder.parent(),
        spec.tables(),
        key,
        claim,
        (dataSource, column) ->
            !config.get(IngotOptions.NEW_DICTIONARY)
                && publisher
                    .used(folder.parent().child(dataSource), List.of(Intervals.ETERNITY))
                    .stream()
                    .anyMatch(
                        segment ->
                            Splitter.on(',')
                                .splitToList(segment.path("metrics").asText())
                                .contains(column)));
  }

  public static IngotException cannotWrite(Location folder, IOException cause) {
    return new IngotException("cannot write in " + folder + ": " + Messages.cause(cause), cause);
  }

  /** Leaves the locks to a job that goes on without this process. */
  public void handOver() {
    dictionaries.handOver();
  }

  @Override
  public void close() throws IOException {
    dictionaries.close();
  }
}
