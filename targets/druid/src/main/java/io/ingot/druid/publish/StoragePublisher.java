package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.IngotException;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.CommitLog;
import io.ingot.sink.commit.CommitRecord;
import io.ingot.sink.commit.Intent;
import io.ingot.sink.commit.LogEntry;
import io.ingot.sink.commit.Receipt;
import io.ingot.sink.commit.RunId;
import io.ingot.sink.commit.RunIndex;
import io.ingot.sink.commit.Spans;
import io.ingot.sink.commit.StagedFile;
import io.ingot.sink.commit.StorageTurns;
import io.ingot.sink.commit.StoredSegment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.druid.java.util.common.DateTimes;
import org.joda.time.Interval;

/**
 * Commits in deep storage alone. Writing the record is the commit, and descriptors follow from it.
 */
public record StoragePublisher() implements DruidPublisher {
  /** The version that Druid too gives to an interval's first append. */
  private static final String FIRST_VERSION = "1970-01-01T00:00:00.000Z";

  @Override
  public String address() {
    return STORAGE;
  }

  @Override
  public Optional<String> caveat(Intent intent) {
    return intent.dropIntervals().isEmpty() || intent.basis() != null
        ? Optional.empty()
        : Optional.of(
            "dropExisting takes effect with --overlord or ingot publish; until then the descriptors show a plain new version");
  }

  @Override
  public void validate(CommitLog log, LogEntry entry, CommitRecord record) throws IOException {
    Reindexes.takeTurn(this, log, entry, record);
    if (!record.intent().append() || record.intent().version() != null) {
      List<JsonNode> stored = Timeline.inStorage(log.folder(), record.intervals());
      checkVersionIsNew(log, entry, record, stored);
      Timeline.checkNothingArrived(record, stored);
      if (!record.intent().append()) {
        checkReplacementShows(log, entry, record, stored);
      }
    }
    if (record.intent().append() && !entry.ofStream()) {
      checkAppendShows(log, entry, record);
    }
    record.checkSizes(log.folder());
  }

  /** A version is the time at which its run began, so a later run's hides a slower one's. */
  private static void checkReplacementShows(
      CommitLog log, LogEntry own, CommitRecord record, List<JsonNode> stored) throws IOException {
    List<String> versions = new ArrayList<>(stored.stream().map(Descriptors::version).toList());
    for (LogEntry other : new RunIndex(log).unfinished()) {
      other.records().stream()
          .filter(
              theirs ->
                  !other.abandoned()
                      && !theirs.intent().append()
                      && Spans.overlap(theirs.intervals(), record.intervals()))
          .forEach(theirs -> versions.add(versionOf(other.run(), theirs)));
    }
    String version = versionOf(own.run(), record);
    Optional<String> higher =
        versions.stream().filter(other -> other.compareTo(version) > 0).findFirst();
    if (higher.isPresent()) {
      throw new IngotException(
          "nothing is replaced, as "
              + log.folder()
              + " holds version "
              + higher.get()
              + " of these intervals, which would hide this run's version "
              + version
              + "; if a run that began later has committed first, run this job again, and else check tuningConfig.version and the clocks");
    }
  }

  private static String versionOf(RunId run, CommitRecord record) {
    return Objects.requireNonNullElse(
        record.intent().version(), DateTimes.utc(run.started().toEpochMilli()).toString());
  }

  /** An append joins its own interval's latest version, which another interval's may hide. */
  private static void checkAppendShows(CommitLog log, LogEntry own, CommitRecord record)
      throws IOException {
    if (committingBeside(log, own, record).findAny().isPresent()) {
      throw new IngotException(
          "another run is committing the same intervals in "
              + log.folder()
              + "; run this job again");
    }
    List<JsonNode> stored = Timeline.inStorage(log.folder(), record.intervals());
    for (JsonNode added : appended(log.folder(), record)) {
      Interval interval = Descriptors.interval(added);
      for (JsonNode segment : stored) {
        Interval other = Descriptors.interval(segment);
        if (other.overlaps(interval)
            && !other.equals(interval)
            && Descriptors.version(segment).compareTo(Descriptors.version(added)) >= 0) {
          throw new IngotException(
              "cannot append to "
                  + interval
                  + ", as the segment "
                  + Descriptors.id(segment)
                  + " would hide the new rows; append with that segment's segmentGranularity");
        }
      }
    }
  }

  /** The records of other runs that are just committing some of the same intervals. */
  private static Stream<CommitRecord> committingBeside(
      CommitLog log, LogEntry own, CommitRecord record) throws IOException {
    return new RunIndex(log)
        .unfinished().stream()
            .filter(other -> !other.name().equals(own.name()) && !other.abandoned())
            .flatMap(other -> other.records().stream())
            .filter(other -> Spans.overlap(other.intervals(), record.intervals()));
  }

  /**
   * Two runs under one fixed version would give two files one id, and Druid would mix their shards.
   */
  private static void checkVersionIsNew(
      CommitLog log, LogEntry own, CommitRecord record, List<JsonNode> stored) throws IOException {
    String version = record.intent().version();
    if (version != null
        && (stored.stream().map(Descriptors::version).anyMatch(version::equals)
            || committingBeside(log, own, record)
                .anyMatch(other -> version.equals(other.intent().version())))) {
      throw new IngotException(
          log.folder()
              + " already holds version "
              + version
              + " of these intervals; raise or remove tuningConfig.version");
    }
  }

  @Override
  public Optional<Receipt> find(CommitLog log, LogEntry entry, CommitRecord record)
      throws IOException {
    return entry.commitsInStorage() && !entry.abandoned()
        ? Optional.of(describe(log, entry, record))
        : Optional.empty();
  }

  @Override
  public Attempt begin(Request request) {
    return () -> describe(request.log(), request.entry(), request.record());
  }

  @Override
  public List<StoredSegment> segments(CommitLog log, List<Interval> intervals) throws IOException {
    return Timeline.segments(Timeline.inStorage(log.folder(), intervals), intervals);
  }

  private Receipt describe(CommitLog log, LogEntry entry, CommitRecord record) throws IOException {
    Location folder = log.folder();
    if (record.intent().append()) {
      new StorageTurns(this, log).awaitReindexes(entry);
    }
    return Receipt.of(
        STORAGE,
        record,
        record.intent().append()
            ? appended(folder, record)
            : newVersion(folder, entry.run(), record),
        0);
  }

  private static List<ObjectNode> newVersion(Location folder, RunId run, CommitRecord record) {
    String version = versionOf(run, record);
    List<ObjectNode> descriptors = new ArrayList<>();
    for (StagedFile file : record.files()) {
      ObjectNode shardSpec = file.details().path("shardSpec").deepCopy();
      if (shardSpec.has("numCorePartitions")) {
        shardSpec.put("numCorePartitions", -1); // as index_hadoop describes ranges
      }
      descriptors.add(
          Descriptors.of(folder, record.table(), file, file.interval(), version, shardSpec));
    }
    descriptors.addAll(Tombstones.ofReindex(record, version));
    return descriptors;
  }

  /** Each file takes the next partition of its interval's latest version, as it would in Druid. */
  private static List<ObjectNode> appended(Location folder, CommitRecord record)
      throws IOException {
    LatestPartitions last = LatestPartitions.read(folder, record.intervals());
    List<ObjectNode> descriptors = new ArrayList<>();
    for (StagedFile file : record.files()) {
      // A record of format 1 can have descriptors but no receipt, and its segments keep their ids.
      Location written = folder.child(file.path()).parent().child(Descriptors.DESCRIPTOR);
      if (written.entry() != null) {
        descriptors.add((ObjectNode) Descriptors.readBesideZip(written));
        continue;
      }
      JsonNode before = last.covering(file.span());
      ObjectNode shardSpec =
          JsonNodeFactory.instance
              .objectNode()
              .put("type", "numbered")
              .put("partitionNum", before == null ? 0 : Descriptors.partition(before) + 1)
              .put(
                  "partitions",
                  before == null ? 0 : before.path("shardSpec").path("partitions").asInt());
      ObjectNode descriptor =
          Descriptors.of(
              folder,
              record.table(),
              file,
              before == null ? file.interval() : Descriptors.interval(before).toString(),
              before == null ? FIRST_VERSION : Descriptors.version(before),
              shardSpec);
      Descriptors.checkPartition(descriptor, 0);
      descriptors.add(descriptor);
      last.add(descriptor);
    }
    return descriptors;
  }
}
