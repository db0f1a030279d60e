package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import io.ingot.core.IngotException;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.CommitProtocol;
import io.ingot.sink.commit.History;
import io.ingot.sink.commit.Intent;
import io.ingot.sink.commit.Outcome;
import io.ingot.sink.commit.Spans;
import io.ingot.sink.commit.StagedFile;
import io.ingot.sink.commit.StoredSegment;
import io.ingot.sink.commit.StreamLog;
import io.ingot.sink.commit.UndoPlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.java.util.common.Intervals;
import org.joda.time.Interval;

/**
 * Works out what a datasource would hold if a run had never been: what the run hid, and what has
 * been appended since. The undo publishes copies of those files under a new version, and tombstones
 * where there are none. A <i>chunk</i> is the segments that answer queries for one stretch of time.
 */
public final class UndoPlanner {
  private final CommitProtocol protocol;
  private final History history;
  private final History.Run run;
  private final Location folder;

  /** The origins of the run's own files. */
  private final Set<String> own;

  /** The files that the log knows in the run's time, by path. */
  private final Map<String, StagedFile> recorded = new HashMap<>();

  /** The descriptors in the log's receipts, which outlast a deleted file's own. */
  private final List<JsonNode> receipted = new ArrayList<>();

  private final Set<String> appended = new HashSet<>();

  private UndoPlanner(CommitProtocol protocol, History history, History.Run run) {
    this.protocol = protocol;
    this.history = history;
    this.run = run;
    folder = protocol.log().folder();
    own = run.record().files().stream().map(SegmentCopy::origin).collect(Collectors.toSet());
  }

  /** See {@link UndoPlan.Planner}. */
  public static UndoPlan plan(CommitProtocol protocol, History history, History.Run run, String key)
      throws IOException {
    return new UndoPlanner(protocol, history, run).plan(key);
  }

  private UndoPlan plan(String key) throws IOException {
    List<Interval> published = intervalsOf(run.outcome().receipt().segments());
    List<Interval> reach =
        Stream.concat(published.stream(), run.record().intervals().stream()).toList();
    List<JsonNode> used = used(reach);
    readLog(Stream.concat(reach.stream(), intervalsOf(used).stream()).toList());
    NavigableMap<Interval, List<SegmentCopy>> now = chunks(used, reach);
    checkStillShown(now, published);

    // A receipt in deep storage lists the tombstones, and one from Druid need not.
    List<JsonNode> hidden = run.appends() ? List.of() : hidden(used, reach, published);
    List<Interval> touched = new ArrayList<>(run.appends() ? chunksOfRun(now) : published);
    if (!run.appends()) {
      // Druid's receipt also lists the older tombstones that reach into the run's time.
      RangeSet<Long> time = Spans.of(run.record().intervals());
      touched.removeIf(interval -> !time.encloses(Spans.range(interval)));
    }
    if (protocol.publisher().isLive()) {
      touched.addAll(chunks(hidden, run.record().intervals()).keySet());
    }

    NavigableMap<Interval, List<SegmentCopy>> wanted = byStart();
    RangeSet<Long> rest = Spans.of(touched);
    int kept = 0;
    for (Map.Entry<Interval, List<SegmentCopy>> chunk : chunks(used, touched).entrySet()) {
      List<SegmentCopy> later = addedTo(chunk.getValue(), used);
      if (!later.isEmpty()) {
        wanted.put(chunk.getKey(), join(hidden, chunk.getKey(), later));
        rest.remove(Spans.range(chunk.getKey()));
        kept += later.size();
      }
    }
    wanted.putAll(chunks(hidden, intervals(rest)));
    for (List<SegmentCopy> chunk : wanted.values()) {
      for (SegmentCopy segment : chunk) {
        segment.source(folder);
      }
    }
    checkVersions(used, touched);
    Intent intent =
        Intent.replacing(null)
            .dropping(emptied(touched, wanted.keySet()))
            .restingOn(
                new Intent.Basis(
                    reach.stream().map(Interval::toString).distinct().toList(),
                    used.stream().map(Descriptors::file).distinct().toList()));
    return new UndoPlan(intent, () -> copy(wanted, key), run.appends() ? 0 : kept);
  }

  private List<JsonNode> used(List<Interval> time) throws IOException {
    return protocol.publisher() instanceof LivePublisher druid
        ? protocol.ask(() -> druid.used(folder.name(), time))
        : Timeline.inStorage(folder, time);
  }

  private void readLog(List<Interval> time) throws IOException {
    history.runs().forEach(other -> remember(other.outcome(), time));
    new StreamLog(protocol.log())
        .forEachAfter(0, entry -> entry.outcomes().forEach(outcome -> remember(outcome, time)));
  }

  private void remember(Outcome outcome, List<Interval> time) {
    if (Spans.overlap(time, outcome.record().intervals())) {
      outcome.record().files().forEach(file -> recorded.put(file.path(), file));
      receipted.addAll(outcome.receipt().segments());
      if (outcome.record().intent().append()) {
        appended.addAll(outcome.record().paths());
      }
    }
  }

  /** Rows that something has since rewritten can no longer be told from the others. */
  private void checkStillShown(
      NavigableMap<Interval, List<SegmentCopy>> now, List<Interval> published) {
    Map<String, List<Interval>> shown =
        now.values().stream()
            .flatMap(List::stream)
            .collect(
                Collectors.groupingBy(
                    SegmentCopy::origin,
                    Collectors.mapping(SegmentCopy::shown, Collectors.toList())));
    RangeSet<Long> time = Spans.of(published);
    for (StagedFile file : run.record().files()) {
      List<Interval> parts = shown.getOrDefault(SegmentCopy.origin(file), List.of());
      if (parts.isEmpty()
          || !Spans.of(parts).enclosesAll(time.subRangeSet(Spans.range(file.span())))) {
        throw refusal(
            "its rows in " + file.interval() + " have since been compacted, replaced or dropped");
      }
    }
  }

  private List<Interval> chunksOfRun(NavigableMap<Interval, List<SegmentCopy>> now) {
    return now.entrySet().stream()
        .filter(chunk -> chunk.getValue().stream().anyMatch(this::isOwn))
        .map(Map.Entry::getKey)
        .toList();
  }

  private boolean isOwn(SegmentCopy segment) {
    return own.contains(segment.origin());
  }

  /** The segments that answered queries in the run's time just before it, and their tombstones. */
  private List<JsonNode> hidden(List<JsonNode> used, List<Interval> reach, List<Interval> published)
      throws IOException {
    if (!(protocol.publisher() instanceof LivePublisher druid)) {
      String version =
          run.outcome().receipt().segments().stream()
              .map(Descriptors::version)
              .findAny()
              .orElse("");
      return distinct(Stream.concat(used.stream(), receipted.stream())).values().stream()
          .filter(segment -> Descriptors.version(segment).compareTo(version) < 0)
          .toList();
    }
    Interval around =
        LivePublisher.widen(Stream.concat(reach.stream(), intervalsOf(used).stream()).toList());
    Map<String, JsonNode> known =
        distinct(
            Stream.concat(
                used.stream(), protocol.ask(() -> druid.unused(folder.name(), around)).stream()));
    Optional<List<String>> noted = HiddenSegments.read(protocol.log(), run.id().name());
    List<JsonNode> hidden = new ArrayList<>();
    for (String id : noted.orElse(run.outcome().receipt().replaced())) {
      JsonNode segment = known.get(id);
      if (segment == null) {
        throw refusal("Druid has deleted the segment " + id + " that it replaced");
      }
      hidden.add(segment);
    }
    if (noted.isEmpty()) {
      String start = DateTimes.utc(run.id().started().toEpochMilli()).toString();
      List<JsonNode> older =
          known.values().stream()
              .filter(segment -> Descriptors.version(segment).compareTo(start) < 0)
              .toList();
      if (hidden.isEmpty() && !chunks(older, published).isEmpty()) {
        throw refusal("the log does not say which of Druid's older segments it replaced");
      }
      older.stream().filter(Descriptors::isTombstone).forEach(hidden::add);
    }
    return hidden;
  }

  /** The segments of a chunk but the run's. Fails unless they add to it, and do not replace it. */
  private List<SegmentCopy> addedTo(List<SegmentCopy> chunk, List<JsonNode> used) {
    JsonNode first = chunk.get(0).descriptor();
    boolean onTombstone =
        used.stream()
            .filter(Descriptors::isTombstone)
            .anyMatch(
                tombstone ->
                    Descriptors.version(tombstone).equals(Descriptors.version(first))
                        && Descriptors.interval(tombstone).equals(Descriptors.interval(first)));
    if (!onTombstone
        && chunk.stream().noneMatch(this::isOwn)
        && !chunk.stream().allMatch(segment -> appended.contains(segment.origin()))) {
      throw refusal("the segment " + Descriptors.id(first) + " has since replaced a part of it");
    }
    return chunk.stream().filter(segment -> !isOwn(segment)).toList();
  }

  /** What the run hid of a chunk's time and what was added since, as segments of that one time. */
  private List<SegmentCopy> join(List<JsonNode> hidden, Interval time, List<SegmentCopy> later)
      throws IOException {
    // Druid lists a file that was appended during the run's commit under both versions.
    Map<String, SegmentCopy> joined = new LinkedHashMap<>();
    for (List<SegmentCopy> chunk : chunks(hidden, List.of(time)).values()) {
      for (SegmentCopy segment : chunk) {
        if (segment.isClipped() && !segment.shown().equals(time)) {
          throw refusal(
              "rows have since been appended to "
                  + time
                  + ", and cannot be joined with a part of "
                  + Descriptors.id(segment.descriptor()));
        }
        joined.put(segment.origin(), segment);
      }
    }
    later.forEach(segment -> joined.putIfAbsent(segment.origin(), segment));
    return List.copyOf(joined.values());
  }

  /** In deep storage an undo's version is its time, and a spec may have fixed a higher one. */
  private void checkVersions(List<JsonNode> used, List<Interval> touched) {
    String now = DateTimes.nowUtc().toString();
    for (JsonNode segment : Replacement.visible(used, touched)) {
      if (!protocol.publisher().isLive() && Descriptors.version(segment).compareTo(now) > 0) {
        throw refusal("the version of " + Descriptors.id(segment) + " would hide the undo's");
      }
    }
  }

  /** The gaps, cut as the run cut its time, so that later appends find the usual intervals. */
  private static List<String> emptied(List<Interval> touched, Set<Interval> filled) {
    RangeSet<Long> open = Spans.of(filled).complement();
    List<String> gaps = new ArrayList<>();
    for (Interval interval : touched) {
      intervals(open.subRangeSet(Spans.range(interval))).forEach(gap -> gaps.add(gap.toString()));
      open.remove(Spans.range(interval));
    }
    return gaps;
  }

  private List<StagedFile> copy(NavigableMap<Interval, List<SegmentCopy>> wanted, String key)
      throws IOException {
    List<StagedFile> files = new ArrayList<>();
    for (Map.Entry<Interval, List<SegmentCopy>> chunk : wanted.entrySet()) {
      List<SegmentCopy> segments = chunk.getValue();
      boolean keepsShards = isOneSetOfShards(segments);
      for (int number = 0; number < segments.size(); number++) {
        SegmentCopy segment = segments.get(number);
        ObjectNode shardSpec =
            keepsShards
                ? segment.descriptor().path("shardSpec").deepCopy()
                : JsonNodeFactory.instance.objectNode().put("type", "numbered");
        boolean range = Set.of("range", "single").contains(shardSpec.path("type").asText());
        shardSpec
            .put("partitionNum", number)
            .put(range ? "numCorePartitions" : "partitions", segments.size());
        files.add(segment.write(folder, key, chunk.getKey(), shardSpec));
      }
    }
    return files;
  }

  /** Such a set keeps its hash buckets or ranges, by which Druid skips segments. */
  private static boolean isOneSetOfShards(List<SegmentCopy> segments) {
    JsonNode first = segments.get(0).descriptor();
    String type = first.at("/shardSpec/type").asText();
    return Set.of("hashed", "range", "single").contains(type)
        && segments.stream()
            .map(SegmentCopy::descriptor)
            .allMatch(
                segment ->
                    segment.at("/shardSpec/type").asText().equals(type)
                        && (!type.equals("hashed") || segment.path("shardSpec").has("numBuckets"))
                        && Descriptors.interval(segment).equals(Descriptors.interval(first))
                        && Descriptors.version(segment).equals(Descriptors.version(first)));
  }

  /** The chunks that some segments show in some time, each in the order of its partitions. */
  private NavigableMap<Interval, List<SegmentCopy>> chunks(
      List<JsonNode> descriptors, List<Interval> time) throws IOException {
    List<JsonNode> sorted =
        descriptors.stream().sorted(Comparator.comparingInt(Descriptors::partition)).toList();
    List<StoredSegment> segments = Timeline.segments(sorted, time);
    NavigableMap<Interval, List<SegmentCopy>> chunks = byStart();
    for (int i = 0; i < sorted.size(); i++) {
      JsonNode descriptor = sorted.get(i);
      for (Interval part : segments.get(i).visible()) {
        chunks
            .computeIfAbsent(part, first -> new ArrayList<>())
            .add(new SegmentCopy(descriptor, recorded.get(Descriptors.path(descriptor)), part));
      }
    }
    return chunks;
  }

  private static NavigableMap<Interval, List<SegmentCopy>> byStart() {
    return new TreeMap<>(Comparator.comparingLong(Interval::getStartMillis));
  }

  private static Map<String, JsonNode> distinct(Stream<JsonNode> descriptors) {
    return descriptors.collect(
        Collectors.toMap(Descriptors::id, segment -> segment, (first, second) -> first));
  }

  private static List<Interval> intervalsOf(Collection<? extends JsonNode> descriptors) {
    return descriptors.stream().map(Descriptors::interval).distinct().toList();
  }

  private static List<Interval> intervals(RangeSet<Long> time) {
    List<Interval> intervals = new ArrayList<>();
    for (Range<Long> range : time.asRanges()) {
      intervals.add(Intervals.utc(range.lowerEndpoint(), range.upperEndpoint()));
    }
    return intervals;
  }

  private IngotException refusal(String reason) {
    return new IngotException(
        "cannot undo the run " + run.shortName() + ", as " + reason + "; nothing has changed");
  }
}
