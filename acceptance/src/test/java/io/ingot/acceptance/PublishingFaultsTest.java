package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.acceptance.harness.FaultyFileSystem;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.SegmentReader;
import io.ingot.acceptance.servers.DruidCluster;
import io.ingot.acceptance.servers.HttpProxy;
import io.ingot.acceptance.servers.IngotProcess;
import io.ingot.acceptance.servers.Servers;
import io.ingot.core.bytes.KeyHash;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * No crash or fault loses, doubles or damages a row in a real Druid. For the long forms, add {@code
 * -Dkills=20 -Dseeds=200}.
 */
@Tag("system")
class PublishingFaultsTest {
  private final DruidCluster druid = DruidCluster.shared();
  private final String name = DruidCluster.newName();
  private final HttpProxy proxy = new HttpProxy(druid.overlord());
  private Job job;

  PublishingFaultsTest() throws IOException {}

  @BeforeEach
  void createJob(@TempDir Path folder) {
    job = druid.job(folder, name).set("tuning", "partitionsSpec: {numShards: 2}");
  }

  @AfterEach
  void closeProxy() {
    proxy.close();
  }

  /** Holds back the next commit, and drops its connection. */
  private CompletableFuture<HttpProxy.Call> holdCommit() {
    CompletableFuture<HttpProxy.Call> held = new CompletableFuture<>();
    proxy.set(
        call -> {
          if (call.isCommit() && held.complete(call)) {
            Servers.sleep(60_000);
          } else {
            call.pass();
          }
        });
    return held;
  }

  @Test
  void aCommitStillInFlightAtARestartCannotLandAfterTheCheck() throws Exception {
    job.set("io", "appendToExisting: true").rows("d: 'a'", "d: 'b'");
    CompletableFuture<HttpProxy.Call> held = holdCommit();
    Process killed = IngotProcess.run(job, proxy.option());
    HttpProxy.Call inFlight = held.get(120, TimeUnit.SECONDS);
    killed.destroyForcibly().waitFor();
    assertThat(druid.activeTasks(name)).as("the lease that kill -9 leaves").hasSize(1);
    AtomicInteger lateAnswer = new AtomicInteger();
    proxy.set(
        call -> {
          if (call.isCommit()) {
            lateAnswer.set(inFlight.deliver().statusCode());
          }
          call.pass();
        });

    job.run(proxy.option(), "--wait").report();

    assertThat(lateAnswer).hasValue(500);
    assertThat(druid.counts(name)).isEqualTo(Map.of("a", 1L, "b", 1L));
    assertThat(druid.activeTasks(name)).isEmpty();
  }

  @Test
  void anInterruptedProcessGivesUpItsLocks() throws Exception {
    CompletableFuture<HttpProxy.Call> held = holdCommit();
    Process process = IngotProcess.run(job.rows("d: 'a'"), proxy.option());
    held.get(120, TimeUnit.SECONDS);
    assertThat(druid.activeTasks(name)).hasSize(1);

    process.destroy(); // Java handles this signal as it does Ctrl-C
    process.waitFor();

    assertThat(druid.activeTasks(name)).isEmpty();
    druid.shutDown(druid.lock(name, "2024-03-01/2024-03-02", 1));
  }

  @Test
  void twoRunsOfOneAppendAtOnceLandOnce() throws Exception {
    job.set("io", "appendToExisting: true").rows("d: 'a'", "d: 'b'").writeSpec();
    CountDownLatch bothReady = new CountDownLatch(2);
    proxy.set(
        call -> {
          if (call.path().endsWith("/task")) {
            bothReady.countDown();
            bothReady.await();
          }
          call.pass();
        });
    Supplier<Job.Result> run =
        () -> Job.command(job.folder(), "run", "spec.json", proxy.option(), "--wait");

    CompletableFuture<Job.Result> first =
        CompletableFuture.supplyAsync(run, task -> new Thread(task).start());
    run.get().report();
    first.get().report();

    assertThat(druid.counts(name)).isEqualTo(Map.of("a", 1L, "b", 1L));
  }

  @Test
  void aReaderSeesOnlyOldOrNewRowsWhileAReplacingJobIsKilled() throws Exception {
    Random random = new Random(1);
    job.dimensions("'d', {type: 'long', name: 'generation'}");
    IntFunction<String[]> rows =
        generation ->
            IntStream.range(0, 60)
                .mapToObj(
                    n ->
                        "ts: '2024-03-0%d', d: %d, generation: %d"
                            .formatted(1 + n % 3, n, generation))
                .toArray(String[]::new);
    String query =
        "SELECT __time, SUM(\"count\") AS n, MIN(generation) AS low, MAX(generation) AS high FROM "
            + name
            + " GROUP BY 1";
    job.rows(rows.apply(0)).run(proxy.option(), "--wait").report();
    AtomicBoolean done = new AtomicBoolean();
    ExecutorService readers = Executors.newSingleThreadExecutor();
    Future<Integer> reader =
        readers.submit(
            () -> {
              int queries = 0;
              for (; !done.get(); queries++) {
                assertThat(druid.sql(query))
                    .hasSize(3)
                    .allSatisfy(
                        day -> {
                          assertThat(day.path("n").asInt()).isEqualTo(20);
                          assertThat(day.path("low").asInt()).isEqualTo(day.path("high").asInt());
                        });
                Servers.sleep(50);
              }
              return queries;
            });

    try {
      for (int generation = 1; generation <= Integer.getInteger("kills", 4); generation++) {
        killAtRandom(job.rows(rows.apply(generation)), random);
        job.run(proxy.option(), "--wait").report();
        int expected = generation;
        assertThat(druid.sql(query))
            .allSatisfy(day -> assertThat(day.path("low").asInt()).isEqualTo(expected));
        assertThat(druid.activeTasks(name)).isEmpty();
      }
    } finally {
      done.set(true);
      readers.shutdown();
    }
    assertThat(reader.get()).isPositive();
  }

  /** A job is mostly start-up, so the points are counted in its files and its requests. */
  private void killAtRandom(Job victim, Random random) throws Exception {
    Path folder = druid.deepStorage().resolve(name);
    boolean whileBuilding = random.nextInt(3) == 0;
    int zips = Job.find(folder, "index.zip").size() + 1 + random.nextInt(6);
    int request = whileBuilding ? Integer.MAX_VALUE : 3 + random.nextInt(8);
    boolean afterDelivery = random.nextBoolean();
    AtomicInteger requests = new AtomicInteger();
    CompletableFuture<Process> process = new CompletableFuture<>();
    proxy.set(
        call -> {
          if (requests.incrementAndGet() == request) {
            process.get().destroyForcibly();
            if (afterDelivery) {
              call.deliver();
            }
          } else {
            call.pass();
          }
        });
    process.complete(IngotProcess.run(victim, proxy.option()));
    while (whileBuilding && process.get().isAlive()) {
      if (Job.find(folder, "index.zip").size() >= zips) {
        process.get().destroyForcibly();
      }
      Servers.sleep(5);
    }
    assertThat(process.get().waitFor()).as("killed by signal 9").isEqualTo(137);
    proxy.set(HttpProxy.Call::pass);
  }

  @Test
  void seededFaultsNeverLoseDoubleOrDamageARow() throws Exception {
    Map<String, Long> expected = new HashMap<>();
    Map<String, Integer> injected = new ConcurrentHashMap<>();
    int seeds = Integer.getInteger("seeds", 10);
    for (int seed = 0; seed < seeds; seed++) {
      Random random = new Random(KeyHash.mix(seed));
      // Five jobs share two days: the first appends to nothing, and the others append or replace.
      String prefix = seed / 5 + ":";
      boolean append = random.nextInt(3) > 0;
      if (!append) {
        expected.keySet().removeIf(value -> value.startsWith(prefix));
      }
      List<String> rows = new ArrayList<>();
      for (int n = 0; n < 12; n++) {
        expected.put(prefix + seed + ":" + n, 1L);
        rows.add(
            "ts: '%s', d: '%s'"
                .formatted(
                    LocalDate.of(2024, 1, 1).plusDays(seed / 5 * 2 + n % 2),
                    prefix + seed + ":" + n));
      }
      runThroughFaults(
          job.set("io", "appendToExisting: " + append)
              .set("io", "inputSpec: {type: 'static', paths: 'in/" + seed + ".json'}")
              .file("in/" + seed + ".json", Job.lines(rows.toArray(String[]::new))),
          random,
          injected);
    }

    assertThat(
            Job.command(
                    job.folder(),
                    "clean",
                    druid.deepStorage().resolve(name).toString(),
                    "--delete",
                    proxy.option())
                .report()
                .path("undecidedRuns")
                .asInt())
        .isZero();
    Servers.await(
        "every segment to load",
        () -> druid.isLoaded(name) && druid.counts(name).keySet().equals(expected.keySet()));
    assertThat(druid.counts(name)).isEqualTo(expected);
    assertThat(druid.activeTasks(name)).isEmpty();
    assertThat(
            SegmentReader.readEach(
                druid
                    .database()
                    .sql("SELECT payload FROM druid_segments WHERE dataSource = ?", name)))
        .hasSizeGreaterThanOrEqualTo(seeds * 2);
    System.out.println("faults in " + seeds + " seeded jobs: " + new TreeMap<>(injected));
    assertThat(injected.values().stream().mapToInt(count -> count).sum())
        .isGreaterThanOrEqualTo(seeds);
  }

  /** Runs a job again and again, as its user would, until it succeeds. */
  private void runThroughFaults(Job victim, Random random, Map<String, Integer> injected)
      throws Exception {
    AtomicInteger faultsLeft = new AtomicInteger(1 + random.nextInt(4));
    AtomicBoolean cutOff = new AtomicBoolean();
    Queue<HttpProxy.Call> inFlight = new ConcurrentLinkedQueue<>();
    BiPredicate<String, Integer> strikes =
        (fault, oneIn) ->
            random.nextInt(oneIn) == 0
                && faultsLeft.getAndDecrement() > 0
                && injected.merge(fault, 1, Integer::sum) > 0;
    proxy.set(
        call -> {
          if (cutOff.get()) {
            return;
          }
          if (!inFlight.isEmpty() && random.nextInt(5) == 0) {
            inFlight.remove().deliver();
          }
          if (call.isCommit() && strikes.test("commit in flight", 3)) {
            inFlight.add(call);
            cutOff.set(random.nextBoolean());
          } else if (strikes.test(
              call.isCommit() ? "commit's reply dropped" : "reply dropped",
              call.isCommit() ? 2 : 40)) {
            call.deliver();
            cutOff.set(random.nextBoolean());
          } else if (strikes.test("error 503", 60)) {
            call.answer(503, "");
          } else {
            call.pass();
          }
        });
    FaultyFileSystem.Faults disk =
        new FaultyFileSystem.Faults() {
          @Override
          public FaultyFileSystem.Fault onCreate(String path) {
            FaultyFileSystem.Fault fault = FaultyFileSystem.Fault.values()[1 + random.nextInt(3)];
            return !path.contains("ended") && strikes.test(fault.name(), 18)
                ? fault
                : FaultyFileSystem.Fault.NONE;
          }
        };
    String failover = "-Drestart-strategy.type=" + (random.nextBoolean() ? "none" : "fixed-delay");
    for (int tries = 0; ; tries++) {
      Job.Result result;
      try (Closeable injection = FaultyFileSystem.inject(druid.deepStorage().resolve(name), disk)) {
        result =
            victim.run(
                proxy.option(),
                "-Dingot.commit-timeout=1s",
                failover,
                "-Drestart-strategy.fixed-delay.delay=10ms");
      }
      cutOff.set(false);
      if (result.status() == 0) {
        break;
      }
      assertThat(result.err()).doesNotContain("\tat ");
      assertThat(tries).as(result.err()).isLessThan(8);
      if (random.nextInt(3) == 0) {
        Job.command(
            victim.folder(),
            "clean",
            druid.deepStorage().resolve(name).toString(),
            "--delete",
            proxy.option());
      }
    }
    proxy.set(HttpProxy.Call::pass);
    for (HttpProxy.Call call : inFlight) {
      call.deliver();
    }
  }
}
