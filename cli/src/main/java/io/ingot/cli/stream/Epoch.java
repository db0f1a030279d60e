package io.ingot.cli.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import io.ingot.kafka.source.Position;
import io.ingot.kafka.source.Positions;
import io.ingot.sink.commit.SegmentPaths;
import io.ingot.spec.KeptSpecs;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * What Flink's state starts from. An epoch ends when everything that it read has been published, so
 * the next one needs nothing of it but offsets and a commit number, and may have another schema.
 *
 * @param key the stream's own, the same in all of its epochs
 * @param live whether it publishes to a server
 * @param base the last commit before this epoch
 * @param offsets the positions that it starts at, by {@code TOPIC-PARTITION}
 * @param afterDrain whether exactly the records before these offsets are published
 * @param spec the spec that its state is written under, without its connection
 * @param viewBases each view's last commit before this epoch
 */
public record Epoch(
    String key,
    boolean live,
    boolean usesMarker,
    long base,
    Map<String, Position> offsets,
    boolean afterDrain,
    JsonNode spec,
    @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, Long> viewBases) {
  public Epoch {
    // An earlier release kept this in the spec for a target other than Druid.
    live = live || spec.at("/target/publishes").asBoolean();
  }

  /** Whether a spec, without its connection, reads the same topic into the same table. */
  public boolean isOfSameStreamAs(JsonNode other) {
    return Stream.of(
            "/dataSchema/dataSource", "/ioConfig/topic", "/ioConfig/topicPattern", "/target/type")
        .allMatch(place -> spec.at(place).asText("").equals(other.at(place).asText("")));
  }

  /** Whether a spec differs in what the bytes of Flink's state depend on. */
  public boolean hasOtherSchemaThan(JsonNode other) {
    return !KeptSpecs.upgraded(spec)
        .path("dataSchema")
        .equals(KeptSpecs.upgraded(other).path("dataSchema"));
  }

  /** This epoch, for a stream that leaves another stream's marker as it is. */
  public Epoch withoutMarker() {
    return new Epoch(key, live, false, base, offsets, afterDrain, spec, viewBases);
  }

  /** This epoch under another spec, which it may take only while its state holds no rows. */
  public Epoch withSpec(JsonNode other, Map<String, Long> views) {
    return new Epoch(key, live, usesMarker, base, offsets, afterDrain, other, views);
  }

  private static Map<String, Position> named(Map<TopicPartition, Position> positions) {
    Map<String, Position> named = new TreeMap<>();
    positions.forEach((partition, position) -> named.put(partition.toString(), position));
    return named;
  }

  public Map<TopicPartition, Position> startPositions() {
    return offsets.entrySet().stream()
        .collect(Collectors.toMap(entry -> Positions.parse(entry.getKey()), Map.Entry::getValue));
  }

  /** The next offset of each partition that is not retired, in order of their names. */
  public Map<String, Long> nextOffsets() {
    return nextOffsets(offsets);
  }

  private static Map<String, Long> nextOffsets(Map<String, Position> offsets) {
    return new TreeMap<>(
        Maps.transformValues(Maps.filterValues(offsets, at -> !at.retired()), Position::offset));
  }

  boolean startsAt(Map<TopicPartition, Position> positions) {
    return nextOffsets().equals(nextOffsets(named(positions)));
  }

  /** What Flink's state of this epoch rests on, and that of no other. */
  public String lineage() {
    return key
        + " "
        + base
        + " "
        + Hashing.sha256().hashString(nextOffsets() + " " + spec.path("dataSchema"), UTF_8);
  }

  /** The epoch that follows this one. */
  public Epoch next(
      long lastCommit,
      Map<TopicPartition, Position> from,
      boolean drained,
      JsonNode nextSpec,
      Map<String, Long> views) {
    return new Epoch(key, live, usesMarker, lastCommit, named(from), drained, nextSpec, views);
  }

  /** A new stream's first. */
  public static Epoch first(
      boolean live,
      long lastCommit,
      Map<TopicPartition, Position> from,
      JsonNode spec,
      Map<String, Long> views) {
    return new Epoch(
        SegmentPaths.random(16), live, true, lastCommit, named(from), false, spec, views);
  }
}
