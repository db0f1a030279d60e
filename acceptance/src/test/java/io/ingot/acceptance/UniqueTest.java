package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.FaultyFileSystem;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Segment;
import io.ingot.acceptance.harness.SegmentReader;
import io.ingot.acceptance.servers.IngotProcess;
import io.ingot.acceptance.servers.Servers;
import io.ingot.io.storage.Location;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The aggregator {@code unique}, and its dictionary. */
@Tag("system")
class UniqueTest {
  private static final String USERS = "{type: 'unique', name: 'users', fieldName: 'u'}";

  @TempDir Path folder;
  private Job job;

  @BeforeEach
  void createJob() {
    job = new Job(folder).metrics(USERS);
  }

  private static String[] users(int day, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(n -> "ts: '2024-03-0" + day + "', d: " + n % 3 + ", u: 'user-" + n + "'")
        .toArray(String[]::new);
  }

  private static Set<Long> ids(List<Segment> segments, String column) {
    return segments.stream()
        .flatMap(segment -> segment.rows().stream())
        .flatMap(row -> row.path(column).valueStream())
        .map(JsonNode::asLong)
        .collect(Collectors.toSet());
  }

  private Path dictionary() {
    return folder.resolve("out/_dictionaries/events.users");
  }

  private long valueBytes() {
    return Job.find(dictionary(), ".*\\.zst").stream()
        .mapToLong(file -> file.toFile().length())
        .sum();
  }

  @Property(tries = 6, seed = "7")
  void eachRowHoldsAsManyIdsAsAHashSetHasValuesWhateverTheBuffersAndTheMode(@ForAll long seed)
      throws IOException {
    Random random = new Random(seed);
    Map<Integer, Set<Integer>> expected = new TreeMap<>();
    String[] rows =
        Stream.generate(
                () -> {
                  int group = random.nextInt(1 + random.nextInt(9));
                  List<Integer> values =
                      random
                          .ints(random.nextInt(random.nextInt(40) == 0 ? 3000 : 3), 0, 9000)
                          .boxed()
                          .toList();
                  expected.computeIfAbsent(group, key -> new HashSet<>()).addAll(values);
                  return "d: " + group + ", u: " + (values.size() == 1 ? values.get(0) : values);
                })
            .limit(300)
            .toArray(String[]::new);
    List<String> options =
        new ArrayList<>(
            List.of(
                "--parallelism=" + (1 + random.nextInt(3)),
                "-Dexecution.runtime-mode=" + (random.nextBoolean() ? "BATCH" : "STREAMING")));
    options.addAll(
        random.nextBoolean()
            ? List.of("-Dingot.memory=200k", "-Dingot.block-size=300")
            : List.of());

    List<Segment> segments =
        new Job(Servers.folder("unique"))
            .metrics(USERS)
            .rows(rows)
            .segments(options.toArray(String[]::new));

    assertThat(segments.get(0).rows())
        .map(row -> row.path("users").size())
        .isEqualTo(expected.values().stream().map(Set::size).toList());
    assertThat(ids(segments, "users"))
        .hasSameSizeAs(expected.values().stream().flatMap(Set::stream).distinct().toList());
  }

  @Test
  void numbersCountAsTheirTextAndNullsNotAtAllInColumnsThatShareADictionary() throws IOException {
    List<JsonNode> rows =
        job.metrics(
                "{type: 'unique', name: 'a', fieldName: 'u', dictionary: '../one'}, {type: 'filtered', filter: {type: 'selector', dimension: 'k', value: 'x'},"
                    + " aggregator: {type: 'unique', name: 'b', fieldName: 'u', dictionary: '../one'}}")
            .rows("u: 7", "u: '7'", "u: [7.0, null, '']", "u: null", "u: 7.5, k: 'x'", "d: 'none'")
            .stored();
    assertThat(rows.get(0).path("a")).hasSize(3).containsAll(rows.get(0).path("b"));
    assertThat(rows.get(0).path("b")).hasSize(1);
    assertThat(rows.get(1).path("a")).isEmpty();
    assertThat(folder.resolve("out/_dictionaries").toFile().list()).containsExactly("=2E.=2Fone");
  }

  @Test
  void aValueKeepsItsIdAcrossRunsWhichWriteOnlyWhatIsNew() throws IOException {
    Set<Long> first = ids(job.rows(users(1, 0, 100_000)).segments("--parallelism=3"), "users");
    long before = valueBytes();
    job.rows(users(2, 50_000, 101_000)).run("--parallelism=1").report();

    assertThat(ids(job.output(), "users")).hasSize(101_000).allMatch(id -> id < 112_000);
    assertThat(ids(job.output().subList(1, 2), "users").stream().filter(first::contains))
        .hasSize(50_000);
    assertThat(valueBytes() - before).isPositive().isLessThan(before / 10);
  }

  @Test
  void smallSectionsMergeAndCleanLeavesWhatTheLatestVersionNeeds() throws IOException {
    for (int run = 0; run < 5; run++) {
      job.rows(users(1, 0, 1000 * (run + 1))).run("--parallelism=1").report();
    }
    Set<Long> before = ids(job.output(), "users");
    assertThat(Job.command(folder, "clean", "out", "--delete").report().path("files"))
        .hasSizeGreaterThan(5);
    assertThat(Job.find(dictionary(), ".*\\.zst")).hasSizeLessThan(4);
    assertThat(dictionary().resolve("versions").toFile().list()).hasSize(1);
    job.run().report();
    assertThat(ids(job.output(), "users")).hasSize(5000).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource({
    "folder, is missing",
    "version, has lost its version",
    "file, has lost its file",
    "byte, has a damaged file",
    "other, is not the one"
  })
  void aMissingOrDamagedDictionaryStopsTheJob(String harm, String message, @TempDir Path other)
      throws IOException {
    job.rows(users(1, 0, 500)).run("--parallelism=1").report();
    Path values = Job.find(dictionary(), ".*\\.zst").get(0);
    switch (harm) {
      case "version" -> Files.delete(Job.find(dictionary(), "0+1-.*").get(0));
      case "file" -> Files.delete(values);
      case "byte" -> Files.write(values, new byte[] {0}, StandardOpenOption.WRITE);
      default -> Location.of(dictionary()).delete();
    }
    if (harm.equals("other")) {
      new Job(other).metrics(USERS).rows("u: 1").run().report();
      Files.move(other.resolve("out/_dictionaries/events.users"), dictionary());
    }

    Job.Result result = job.run();

    assertThat(result.status()).isOne();
    assertThat(result.err()).contains(dictionary() + " " + message);
    assertThat(job.files("descriptor.json")).hasSize(1);
  }

  @Test
  void aSecondJobIsRefusedAndToldWhoHoldsTheLock(@TempDir Path other) throws IOException {
    Job second = new Job(other).metrics(USERS).rows(users(2, 0, 10));
    List<Job.Result> meanwhile = new CopyOnWriteArrayList<>();
    try (Closeable faults =
        FaultyFileSystem.inject(
            folder.resolve("in"),
            new FaultyFileSystem.Faults() {
              @Override
              public void onOpen(String path) throws IOException {
                meanwhile.add(second.run("--output=" + folder.resolve("out")));
              }
            })) {
      job.rows(users(1, 5, 20)).run("--parallelism=1").report();
    }
    assertThat(meanwhile)
        .isNotEmpty()
        .allSatisfy(
            result ->
                assertThat(result.err())
                    .contains("is locked by the run", "process " + ProcessHandle.current().pid()));
    second.run("--output=" + folder.resolve("out")).report();
    assertThat(ids(job.output(), "users")).hasSize(20);
  }

  @Test
  void aRerunAfterAKillTakesItsLockBack() throws Exception {
    Process killed = IngotProcess.run(job.rows(users(1, 0, 20_000)));
    Servers.await("the lock", () -> !Job.find(dictionary().resolve("locks"), "[^.].*").isEmpty());
    killed.destroyForcibly().waitFor();
    job.run().report();
    assertThat(ids(job.output(), "users")).hasSize(20_000);
    assertThat(dictionary().resolve("locks")).isEmptyDirectory();
  }

  @Test
  void fewRowsWithHugeBitmapsGetSeveralShards() throws IOException {
    String[] rows =
        IntStream.range(0, 40)
            .mapToObj(row -> "d: " + row + ", u: " + IntStream.range(0, 1000).boxed().toList())
            .toArray(String[]::new);
    assertThat(
            job.rows(rows).set("tuning", "partitionsSpec: {targetRowsPerSegment: 300}").segments())
        .hasSizeBetween(4, 5);
  }

  @Test
  void reindexingMergesBitmapsAndRefusesThoseOfAnotherDictionary() throws IOException {
    job.rows(users(1, 0, 900)).run().report();
    job.dimensions("'none'")
        .set("data", "dataSource: 'merged'")
        .set(
            "io",
            "inputSpec: {type: 'dataSource', ingestionSpec: {dataSource: 'events', interval: '2024/2025'}}");
    assertThat(job.run().err()).contains("\"dictionary\": \"events.users\"");

    job.metrics(USERS.replace("}", ", dictionary: 'events.users'}")).run().report();

    List<Segment> merged = SegmentReader.readAll(folder.resolve("out/merged"));
    assertThat(merged.get(0).rows()).hasSize(1);
    assertThat(ids(merged, "users"))
        .hasSize(900)
        .isEqualTo(ids(SegmentReader.readAll(folder.resolve("out/events")), "users"));
  }

  /**
   * Each folder in {@code dictionaries/} is what a release wrote for the users 0 to 199. Folders
   * are added, never changed.
   */
  @ParameterizedTest
  @MethodSource("releases")
  void aReleasedDictionaryGivesTheIdsThatItDid(Path release) throws IOException {
    FileUtils.copyDirectory(release.toFile(), folder.toFile());
    job.dimensions("'u'").rows(users(1, 0, 200)).run().report();
    assertThat(job.output().get(0).rows())
        .map(row -> row.path("u").asText() + " " + row.at("/users/0"))
        .isEqualTo(Files.readAllLines(release.resolve("ids.txt")));
    assertThat(Job.find(dictionary(), ".*\\.zst")).hasSameSizeAs(Job.find(release, ".*\\.zst"));
  }

  static List<Path> releases() {
    return Job.find(Path.of("src/test/resources/dictionaries"), "format-\\d+");
  }
}
