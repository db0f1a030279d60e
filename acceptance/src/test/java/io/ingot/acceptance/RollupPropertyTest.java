package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.acceptance.harness.FaultyFileSystem;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import io.ingot.acceptance.harness.Segment;
import io.ingot.io.storage.Location;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The same input gives the same rows under any parallelism, mode, buffer size, split or crash. */
class RollupPropertyTest {
  private static final long START = Instant.parse("2024-03-01T00:00:00Z").toEpochMilli();
  private static final long HOUR = 3_600_000;
  private static final List<String> WORDS =
      Arrays.asList(
          null,
          "",
          "a",
          "b",
          "é",
          "😀",
          "～",
          "a long value that shares a prefix 1",
          "a long value that shares a prefix 2");
  private static final List<String> PARTITIONS =
      List.of(
          "{}",
          "{numShards: 3}",
          "{targetRowsPerSegment: 40}",
          "{numShards: 4, partitionDimensions: ['n', 's']}",
          "{type: 'single_dim', partitionDimension: 'n', targetRowsPerSegment: 50}",
          "{type: 'range', partitionDimensions: ['s', 'n'], targetRowsPerSegment: 30}");

  private record Event(long ts, String s, Long n, List<String> tags, Long value) {
    JsonNode json() {
      return Json.of(
          JsonNodeFactory.instance
              .objectNode()
              .put("ts", ts)
              .put("s", s)
              .put("n", n)
              .putPOJO("tags", tags)
              .put("value", value));
    }

    List<Object> key() {
      return Arrays.asList(
          DateTimes.utc(ts - ts % (6 * HOUR)).toString(),
          s,
          n,
          tags.isEmpty() ? null : tags.size() == 1 ? tags.get(0) : tags.stream().sorted().toList());
    }
  }

  @Property(seed = "1", tries = 30, shrinking = ShrinkingMode.OFF)
  void givesTheRowsOfAPlainRollup(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Path folder = Files.createTempDirectory("rollup");
    try {
      List<Event> events = events(random, 1 + random.nextInt(1500));
      boolean rollup = random.nextInt(5) > 0;
      Job job =
          job(folder, events, 1 + random.nextInt(4))
              .set("granularity", "rollup: " + rollup)
              .set("tuning", "partitionsSpec: " + pick(random, PARTITIONS));

      List<Segment> segments =
          job.segments(
              "--parallelism=" + (1 + random.nextInt(4)),
              "-Dexecution.runtime-mode=" + pick(random, List.of("BATCH", "STREAMING")),
              "-Dingot.memory=" + pick(random, List.of("16k", "200k", "64m")),
              "-Dingot.block-size=" + pick(random, List.of("1", "500", "64k")),
              "-Dingot.split-size=" + pick(random, List.of("300", "5k", "1m")),
              "-Dingot.slots=" + (1 + random.nextInt(9)));

      assertThat(counted(rows(segments))).isEqualTo(counted(plainRollup(events, rollup)));
    } finally {
      Location.of(folder).delete();
    }
  }

  /**
   * Crashes while reading, while building and while committing. STREAMING restores RocksDB from a
   * checkpoint.
   */
  @ParameterizedTest
  @EnumSource(names = {"BATCH", "STREAMING"})
  void givesTheSameRowsThroughCrashes(RuntimeExecutionMode mode, @TempDir Path folder)
      throws IOException {
    List<Event> events = events(new Random(7), 3000);
    Job job = job(folder, events, 60).set("tuning", "partitionsSpec: {targetRowsPerSegment: 150}");
    AtomicInteger opened = new AtomicInteger();
    Set<String> crashed = ConcurrentHashMap.newKeySet();
    AtomicBoolean rocksDbCheckpointed = new AtomicBoolean();
    FaultyFileSystem.Faults faults =
        new FaultyFileSystem.Faults() {
          @Override
          public void onOpen(String path) throws IOException {
            if (path.contains("/in/")) {
              LockSupport.parkNanos(30_000_000); // lets checkpoints fall between files
              crashOnce(
                  opened.incrementAndGet() > 40
                      && (mode == RuntimeExecutionMode.BATCH || rocksDbCheckpointed.get()),
                  "reading");
            }
          }

          @Override
          public FaultyFileSystem.Fault onCreate(String path) throws IOException {
            crashOnce(path.endsWith("index.zip") && path.contains("/1_"), "building");
            crashOnce(path.contains("descriptor.json") && path.contains("/2_"), "committing");
            if (path.contains("/checkpoints/") && path.contains("/shared/")) {
              rocksDbCheckpointed.set(true);
            }
            return FaultyFileSystem.Fault.NONE;
          }

          private void crashOnce(boolean now, String stage) throws IOException {
            if (now && crashed.add(stage)) {
              throw new IOException("a crash while " + stage);
            }
          }
        };

    List<Segment> segments;
    try (Closeable injected = FaultyFileSystem.inject(folder, faults)) {
      segments =
          job.segments(
              "-Dexecution.runtime-mode=" + mode,
              "-Dingot.split-size=8k",
              "-Dexecution.checkpointing.interval=50ms",
              "-Dexecution.checkpointing.dir=" + folder.resolve("checkpoints").toUri(),
              "-Dexecution.checkpointing.incremental=true",
              "-Dexecution.checkpointing.data-inline-threshold=0",
              "-Drestart-strategy.type=fixed-delay",
              "-Drestart-strategy.fixed-delay.attempts=6",
              "-Drestart-strategy.fixed-delay.delay=10ms");
    }

    assertThat(crashed).containsExactlyInAnyOrder("reading", "building", "committing");
    assertThat(rocksDbCheckpointed.get()).isEqualTo(mode == RuntimeExecutionMode.STREAMING);
    assertThat(counted(rows(segments))).isEqualTo(counted(plainRollup(events, true)));
  }

  private static List<Event> events(Random random, int count) {
    return Stream.generate(
            () ->
                new Event(
                    START + random.nextInt(72) * HOUR,
                    pick(random, WORDS),
                    random.nextInt(6) == 0 ? null : (long) random.nextInt(5) * 7 - 9,
                    random.ints(random.nextInt(5) / 2, 0, 2).mapToObj(n -> "t" + n).toList(),
                    random.nextInt(4) == 0 ? null : random.nextLong() >> 12 + random.nextInt(52)))
        .limit(count)
        .toList();
  }

  private static Job job(Path folder, List<Event> events, int files) throws IOException {
    Job job =
        new Job(folder)
            .dimensions("'s', {type: 'long', name: 'n'}, 'tags'")
            .set("granularity", "queryGranularity: 'six_hour'")
            .metrics(
                """
        {type: 'count', name: 'count'}, {type: 'longSum', name: 'sum', fieldName: 'value'}, {type: 'longMin', name: 'min', fieldName: 'value'},
        {type: 'longLast', name: 'last', fieldName: 'value'}, {type: 'thetaSketch', name: 'theta', fieldName: 'value'},
        {type: 'HLLSketchBuild', name: 'hll', fieldName: 'value'}""");
    for (int file = 0; file < files; file++) {
      job.file(
          "in/" + file + ".json",
          events.subList(events.size() * file / files, events.size() * (file + 1) / files).stream()
              .map(event -> event.json() + "\n")
              .collect(Collectors.joining()));
    }
    return job;
  }

  private static List<JsonNode> plainRollup(List<Event> events, boolean rollup) {
    Collection<List<Event>> groups =
        rollup
            ? events.stream().collect(Collectors.groupingBy(Event::key)).values()
            : events.stream().map(List::of).toList();
    return groups.stream()
        .map(
            group -> {
              List<Object> key = group.get(0).key();
              List<Long> values =
                  group.stream().map(Event::value).filter(Objects::nonNull).toList();
              Event last =
                  Collections.max(
                      group,
                      Comparator.comparingLong(Event::ts)
                          .thenComparing(
                              Event::value, Comparator.nullsFirst(Comparator.naturalOrder())));
              Object distinct =
                  values.isEmpty() ? null : Map.of("estimate", Set.copyOf(values).size());
              ObjectNode row =
                  JsonNodeFactory.instance
                      .objectNode()
                      .putPOJO("__time", key.get(0))
                      .putPOJO("s", key.get(1))
                      .putPOJO("n", key.get(2))
                      .putPOJO("tags", key.get(3))
                      .put("count", group.size())
                      .put("sum", values.stream().reduce(Long::sum).orElse(null))
                      .put("min", values.stream().reduce(Long::min).orElse(null))
                      .putPOJO("theta", distinct)
                      .putPOJO("hll", distinct);
              row.putObject("last").put("time", last.ts).put("value", last.value);
              return Json.of(row);
            })
        .toList();
  }

  private static List<JsonNode> rows(List<Segment> segments) {
    return segments.stream().<JsonNode>flatMap(segment -> segment.rows().stream()).toList();
  }

  private static Map<JsonNode, Long> counted(List<JsonNode> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
