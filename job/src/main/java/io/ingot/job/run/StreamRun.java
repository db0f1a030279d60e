package io.ingot.job.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.core.time.BucketFinder;
import io.ingot.core.time.Window;
import io.ingot.druid.overlord.LoadWaiter;
import io.ingot.druid.overlord.Overlord;
import io.ingot.druid.stream.StreamPublisher;
import io.ingot.job.IngotOptions;
import io.ingot.job.kafka.Position;
import io.ingot.job.operator.Books;
import io.ingot.job.operator.StreamTime;
import io.ingot.job.report.Console;
import io.ingot.job.report.StreamReport;
import io.ingot.job.sample.Sample;
import io.ingot.job.spec.JobSpec;
import io.ingot.job.spec.KeptSpecs;
import io.ingot.job.spec.SpecReader;
import io.ingot.job.spec.StreamSpec;
import io.ingot.job.spec.ViewSpec;
import io.ingot.job.stream.Epoch;
import io.ingot.job.stream.StartOffsets;
import io.ingot.job.stream.StateFolder;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.StreamLog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.TimeUtils;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Takes a stream from whatever its state holds to what the command asks for, or refuses before
 * anything is written.
 */
public final class StreamRun {
  private static final String AFRESH = "start with an empty --state and --start-offsets FILE";

  private final Console console;
  private final Configuration config;
  private final JobSpec spec;
  private final StreamSpec stream;
  private final StateFolder state;
  private final Function<String, Location> files;
  private final StreamLog log;
  private final @Nullable Overlord overlord;
  private final Set<String> deletedTopics = new HashSet<>();

  public StreamRun(
      Console console,
      Configuration config,
      JobSpec spec,
      StateFolder state,
      Location folder,
      @Nullable Overlord overlord,
      Function<String, Location> files) {
    this.files = files;
    this.console = console;
    this.config = config;
    this.spec = spec;
    this.stream = requireNonNull(spec.stream());
    this.state = state;
    this.log = new StreamLog(folder);
    this.overlord = overlord;
  }

  /** Runs the stream, and prints what it did once it has ended. */
  public void execute(FlinkRunner flink, Wishes wishes, @Nullable LoadWaiter waiter)
      throws Exception {
    if (waiter != null && flink.isDetached()) {
      throw new UsageException("--wait needs a stream that is attached");
    }
    StreamJobs jobs =
        new StreamJobs(
            console, config, flink, state, log, stream.topics(), console.interrupts().get());
    Map<TopicPartition, Position> beginnings =
        wishes.untilNow ? Map.of() : stream.topics().positions(true);
    Map<TopicPartition, Position> ends =
        wishes.untilNow ? Map.of() : stream.topics().positions(false);
    Epoch stored = state.epoch();
    if (!wishes.untilNow
        && (stored == null
            || !stateShape(stored.spec()).equals(stateShape(stream.withoutConnection())))) {
      checkSample();
    }
    Epoch epoch = open(wishes, beginnings, ends);
    if (!wishes.untilNow) {
      warnOfDeletedTopics(epoch, stream.topics().follow(epoch.startPositions()));
    }
    long firstCommit = log.head();
    Books books = Books.EMPTY;
    boolean changed =
        !Objects.equals(stateShape(epoch.spec()), stateShape(stream.withoutConnection()));
    boolean drains = hasFlinkState() && (changed || state.isDraining() || wishes.untilNow);
    if (drains && flink.isDetached() && !wishes.untilNow && (changed || !wishes.untilLatest)) {
      throw new IngotException(
          (changed ? "the dataSchema has changed" : "the last job was to end, and did not")
              + ", so what "
              + state
              + " holds must be published first, by a job of its own. Run with --until-now, then start again without a savepoint");
    }
    if (drains) {
      if (changed) {
        console.warn(
            "the spec has changed, so the rows that were read under the old one are published first, with its columns");
      }
      jobs.run(
          SpecReader.ofStream(epoch.spec(), spec, files),
          epoch,
          publisher(epoch),
          Map.of(),
          Map.of());
      if (flink.isDetached()) {
        printSubmitted();
        return;
      }
      books = closeEpoch(epoch);
    } else if (changed || state.isDraining()) {
      state.begin(
          epoch.next(
              epoch.base(),
              epoch.startPositions(),
              epoch.afterDrain(),
              stream.withoutConnection(),
              viewHeads()));
    }
    if (!wishes.untilNow && !jobs.interrupted().isDone()) {
      epoch = requireNonNull(state.epoch());
      if (!wishes.untilLatest) {
        console.err().println(freshness());
      }
      Map<TopicPartition, Position> known = new HashMap<>(beginnings);
      ends.forEach((partition, end) -> known.putIfAbsent(partition, end.at(0, Optional.empty())));
      jobs.run(spec, epoch, publisher(epoch), known, wishes.untilLatest ? ends : null);
      if (flink.isDetached()) {
        printSubmitted();
        return;
      }
      books = closeEpoch(epoch);
    } else if (!drains) {
      flink.executeNothing();
    }
    epoch = requireNonNull(state.epoch());
    long segments = 0;
    for (long number = log.head(); number > firstCommit; number--) {
      JsonNode receipt = log.receipt(number, JsonNode.class);
      segments += receipt == null ? 0 : receipt.path("segments").size();
      if (waiter != null && receipt != null) {
        waiter.await(receipt.path("segments").valueStream().map(ObjectNode.class::cast).toList());
      }
    }
    new StreamReport(books, segments, log.folder(), state.restorePoint(), epoch.nextOffsets())
        .print(console);
  }

  /**
   * A running stream sets bad rows aside, so a new spec is checked at its first start. A restart
   * makes no check, as odd records must not keep a stream down.
   */
  private void checkSample() {
    try {
      Sample.ofTopic(spec.read(), stream.topics()).checkBeforeStream();
    } catch (IngotException e) {
      if (!(e.getCause() instanceof IOException)) {
        throw e;
      }
      // The job waits for a service that is down, so an outage must not keep it from starting.
      console.warn("the spec was not checked against a sample: " + e.getMessage());
    }
  }

  private void printSubmitted() {
    console
        .out()
        .println(
            JsonNodeFactory.instance
                .objectNode()
                .put("output", log.folder().toString())
                .put("state", state.toString()));
  }

  private boolean hasFlinkState() throws IOException {
    return StreamJobs.isGivenSavepoint(config) || state.restorePoint() != null;
  }

  /** The offsets up to which everything, and no more, is published. */
  public Map<TopicPartition, Position> drainedOffsets() throws IOException {
    Epoch epoch = unfinishedEpoch();
    if (epoch != null) {
      checkContinues(epoch);
    }
    if (epoch == null || !epoch.afterDrain() || state.restorePoint() != null) {
      throw new IngotException(
          "--reprocess needs the state of a stream that was stopped with --until-latest, so that no row is hidden or counted twice; run that first");
    }
    return epoch.startPositions();
  }

  /** What the bytes in Flink's state depend on. */
  private static JsonNode stateShape(JsonNode keptSpec) {
    return KeptSpecs.upgraded(keptSpec).path("dataSchema");
  }

  /**
   * If the epoch has published everything, starts the next where it stopped, and returns its books.
   */
  private Books closeEpoch(Epoch epoch) throws IOException {
    Long lastCommit = state.finished();
    if (lastCommit == null) {
      return Books.EMPTY;
    }
    Books books = Books.readFrom(state.books());
    Map<TopicPartition, Position> offsets = new HashMap<>(epoch.startPositions());
    offsets.putAll(state.positions().read());
    warnOfDeletedTopics(epoch, offsets);
    boolean sameStream = sameStream(epoch);
    state.begin(
        epoch.next(
            lastCommit,
            offsets,
            true,
            sameStream ? stream.withoutConnection() : epoch.spec(),
            viewHeads()));
    return books;
  }

  /** Kafka keeps nothing of a deleted topic, so nobody can tell whether it had more records. */
  private void warnOfDeletedTopics(Epoch epoch, Map<TopicPartition, Position> positions) {
    Map<TopicPartition, Position> start = epoch.startPositions();
    positions.forEach(
        (partition, position) -> {
          Position before = start.get(partition);
          if (position.deletedAt() != null
              && (before == null || !position.deletedAt().equals(before.deletedAt()))
              && deletedTopics.add(partition.topic())) {
            console.warn(
                "the topic "
                    + Messages.quote(partition.topic())
                    + " was deleted, along with any record that the stream had not read by then. A new topic of that name is read from its beginning");
          }
        });
  }

  /** A process may have died between an epoch's last commit and the start of the next. */
  private @Nullable Epoch unfinishedEpoch() throws IOException {
    Epoch epoch = state.epoch();
    if (epoch != null) {
      closeEpoch(epoch);
    }
    return state.epoch();
  }

  private Epoch open(
      Wishes wishes, Map<TopicPartition, Position> beginnings, Map<TopicPartition, Position> ends)
      throws IOException {
    Epoch epoch = unfinishedEpoch();
    Path file = wishes.startOffsets;
    if (!wishes.untilNow && (epoch == null || file != null)) {
      stream.topics().checkExists(ends.keySet());
    }
    if (file != null) {
      Map<TopicPartition, Position> offsets =
          StartOffsets.positions(
              StartOffsets.read(console.directory().resolve(file), stream.topics(), ends.keySet()),
              ends,
              epoch == null || !sameStream(epoch) ? Map.of() : epoch.startPositions(),
              stream.topics());
      // A manifest's wishes are run again at each failover.
      if (epoch == null || epoch.afterDrain() || !epoch.startsAt(offsets) || !hasFlinkState()) {
        if (epoch != null) {
          checkRestartsAhead(epoch, offsets);
        }
        return first(offsets, true);
      }
    }
    if (epoch == null && (wishes.untilNow || StreamJobs.isGivenSavepoint(config))) {
      throw new UsageException(state + " holds no stream's state");
    } else if (epoch == null) {
      return first(stream.fromEarliest() ? beginnings : ends, false);
    }
    checkContinues(epoch);
    StreamPublisher publisher = publisher(epoch);
    if (publisher != null
        && !publisher.prepare(log, spec.druid().dataSource(), epoch.key(), spec.intent())) {
      throw new IngotException(StreamPublisher.foreignMarker(spec.druid().dataSource()));
    }
    return epoch;
  }

  /**
   * An option left in a start script must not throw state away, or read the same records at every
   * restart.
   */
  private void checkRestartsAhead(Epoch epoch, Map<TopicPartition, Position> offsets)
      throws IOException {
    boolean goesBack =
        epoch.afterDrain()
            && epoch.startPositions().entrySet().stream()
                .anyMatch(
                    at -> {
                      Position wanted = offsets.getOrDefault(at.getKey(), at.getValue());
                      return at.getValue().isIn(wanted.topicId())
                          && wanted.offset() < at.getValue().offset();
                    });
    if (state.restorePoint() != null || goesBack) {
      throw new IngotException(
          state
              + (goesBack ? " is past these offsets" : " holds rows that are not published yet")
              + ". To go on from it, leave --start-offsets out. To start afresh, "
              + (goesBack ? "" : "publish them with --until-now, or ")
              + "give an empty --state");
    }
  }

  private Epoch first(Map<TopicPartition, Position> offsets, boolean onPurpose) throws IOException {
    long head = log.head();
    if (head > 0 && !onPurpose) {
      throw new IngotException(
          "an earlier job has published to "
              + log.folder()
              + ", and "
              + state
              + " does not hold its state, so rows would be lost or counted twice."
              + " Give that job's --state, or start afresh on purpose with --start-offsets FILE");
    }
    Epoch epoch =
        Epoch.first(overlord != null, true, head, offsets, stream.withoutConnection(), viewHeads());
    StreamPublisher publisher = publisher(epoch);
    if (publisher != null
        && !publisher.prepare(log, spec.druid().dataSource(), epoch.key(), spec.intent())) {
      if (!onPurpose) {
        throw new IngotException(StreamPublisher.foreignMarker(spec.druid().dataSource()));
      }
      console.warn(
          "Druid's commit marker holds another stream's offsets, and is left as it is. Make sure that stream stays stopped: this one cannot see it");
      epoch = Epoch.first(true, false, head, offsets, stream.withoutConnection(), viewHeads());
    }
    try {
      log.register(epoch.key());
    } catch (IOException e) {
      throw new IngotException("cannot write in " + log.folder() + ": " + Messages.cause(e), e);
    }
    state.begin(epoch);
    return epoch;
  }

  private Map<String, Long> viewHeads() throws IOException {
    Map<String, Long> heads = new TreeMap<>();
    for (ViewSpec view : spec.views()) {
      heads.put(
          view.druid().dataSource(),
          new StreamLog(log.folder().parent().child(view.druid().dataSource())).head());
    }
    return heads;
  }

  private boolean sameStream(Epoch epoch) {
    return Stream.of(
            "/dataSchema/dataSource",
            "/ioConfig/topic",
            "/ioConfig/topicPattern",
            "/target/type",
            "/target/publishes")
        .allMatch(
            place ->
                epoch
                    .spec()
                    .at(place)
                    .asText("")
                    .equals(stream.withoutConnection().at(place).asText("")));
  }

  private void checkContinues(Epoch epoch) throws IOException {
    if (!sameStream(epoch)) {
      throw new IngotException(
          state
              + " belongs to a spec with another dataSource, topic or target. Finish that one with --until-latest, then "
              + AFRESH);
    } else if (!log.knows(epoch.key())) {
      throw new IngotException(
          state
              + " belongs to a stream that does not write to "
              + log.folder()
              + "; give the --output that it had");
    } else if (epoch.live() != (overlord != null)) {
      throw new IngotException(
          state
              + " belongs to a stream that runs "
              + (epoch.live() ? "with" : "without")
              + " --overlord. To change that, finish it with --until-latest, then "
              + AFRESH);
    }
    // With a checkpoint, the sink makes this check, as only it knows how far that has got.
    if (!hasFlinkState()) {
      log.checkNotPast(epoch.base());
    }
  }

  private @Nullable StreamPublisher publisher(Epoch epoch) {
    return overlord == null
        ? null
        : new StreamPublisher(
            overlord, config.get(IngotOptions.COMMIT_TIMEOUT), epoch.usesMarker());
  }

  private String freshness() {
    StreamTime time = spec.streamTime(config);
    long now = System.currentTimeMillis();
    BucketFinder buckets = new BucketFinder(spec.read().bucketing());
    Window bucket = buckets.windowOf(now);
    long query =
        time.splitsQueryBuckets() ? 0 : buckets.lastOfQueryBucket(now) + 1 - buckets.truncate(now);
    long window =
        Math.min(
            Math.max(time.period(), query),
            bucket == null ? Long.MAX_VALUE : bucket.end() - bucket.start());
    return "Reading "
        + stream.topics().name()
        + ". A row shows between "
        + text(time.lateness())
        + " and "
        + text(window + time.lateness())
        + " after its own time, plus a checkpoint; ingot.publish-every and ingot.lateness shorten that. "
        + (console.onCluster() ? "flink stop" : "Ctrl-C")
        + " stops with a savepoint.";
  }

  private static String text(long millis) {
    return millis == 0 ? "0 s" : TimeUtils.formatWithHighestUnit(Duration.ofMillis(millis));
  }

  /** Where the user wants this run to start and to stop. */
  public record Wishes(@Nullable Path startOffsets, boolean untilLatest, boolean untilNow) {}
}
