package io.ingot.cli.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.ingot.cli.run.Storage;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.io.storage.Location;
import io.ingot.io.storage.StorageCalls;
import io.ingot.job.plan.IngestPlan;
import io.ingot.job.plan.IngotOptions;
import io.ingot.sink.commit.CommitLog;
import io.ingot.sink.commit.CommitProtocol;
import io.ingot.sink.commit.Publisher;
import io.ingot.sink.commit.StorageTurns;
import io.ingot.sink.commit.StoredSegment;
import io.ingot.sink.targets.StoredRows;
import io.ingot.sink.targets.TargetFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.druid.timeline.SegmentId;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.util.function.FunctionWithException;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * A datasource whose segments are to be written anew.
 *
 * @param protocol its folder, and who says which segments it has
 */
public record Datasource(Storage storage, Configuration config, CommitProtocol protocol) {

  /** Fails if its segments are a server's, and the plan does not name that server. */
  public static Datasource open(
      Storage storage, Configuration config, IngestPlan plan, @Nullable Location folder)
      throws IOException {
    if (folder == null) {
      throw new UsageException("say where the segments go, with --output DIR");
    } else if (config.contains(IngotOptions.REINDEX_FROM)) {
      throw new UsageException(
          IngotOptions.REINDEX_FROM.key()
              + " does not apply where segments are written anew in their own datasource");
    }
    CommitLog log = new CommitLog(folder);
    String type = log.targetType().orElse(TargetFactory.DEFAULT);
    Publisher publisher = plan.target().publisher();
    if (!type.equals(TargetFactory.DEFAULT)) {
      throw new UsageException(
          folder + " holds a table for " + type + ", whose files cannot be written anew");
    } else if (!publisher.isLive()) {
      StorageTurns turns = new StorageTurns(publisher, log);
      if (!log.exists()) {
        throw new UsageException(
            folder
                + " holds no output of ingot run; for segments that Druid wrote, give --overlord");
      }
      Optional<String> server = turns.server();
      if (server.isPresent()) {
        throw new UsageException(
            folder
                + " has been published to "
                + server.get()
                + ", which would not see the change; give --overlord");
      }
    }
    return new Datasource(storage, config, new CommitProtocol(log, publisher, Duration.ZERO));
  }

  Location folder() {
    return protocol.log().folder();
  }

  boolean isLive() {
    return protocol.publisher().isLive();
  }

  /** Finishes what a killed run has recorded in deep storage, so that all of its commit is seen. */
  void finishCommits() throws IOException {
    if (!isLive()) {
      new StorageTurns(protocol.publisher(), protocol.log()).finishRecorded();
    }
  }

  /** The segments that answer for some of the time, newest first. */
  List<StoredSegment> visible(List<Interval> time) throws IOException {
    List<StoredSegment> segments =
        new ArrayList<>(time.isEmpty() ? List.of() : protocol.segments(time));
    segments.removeIf(segment -> segment.visible().isEmpty());
    for (StoredSegment segment : segments) {
      if (segment.unreadable() != null) {
        throw new IngotException(segment.unreadable());
      }
    }
    segments.sort(Comparator.comparing(StoredSegment::id).reversed());
    return segments;
  }

  Interval intervalOf(StoredSegment segment) {
    return requireNonNull(SegmentId.tryParse(folder().name(), segment.id()), segment.id())
        .getInterval();
  }

  StoredRows rows(String file) throws IOException {
    return TargetFactory.named(TargetFactory.DEFAULT)
        .open(storage.locate(file), Path.of(ConfigurationUtils.parseTempDirectories(config)[0]));
  }

  /** Reads one file for each core at a time, as each is unpacked on local disk. */
  <T> Map<String, T> readEach(
      List<String> files, FunctionWithException<String, T, IOException> reader) throws IOException {
    Map<String, T> results = new ConcurrentHashMap<>();
    files.forEach(storage::locate); // the file systems are set up by one thread
    for (List<String> some :
        Lists.partition(
            files.stream().distinct().toList(), Runtime.getRuntime().availableProcessors())) {
      StorageCalls.forEach(some, file -> results.put(file, reader.apply(file)));
    }
    return results;
  }

  IngotException hasNoSegment(List<Interval> time) {
    return new IngotException(
        (isLive() ? protocol.publisher().address() : folder().toString())
            + " has no segment of "
            + Messages.quote(folder().name())
            + " in "
            + time);
  }
}
