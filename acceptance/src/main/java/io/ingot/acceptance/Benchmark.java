package io.ingot.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Runs Ingot and its peers in turn on the same workloads and heap, and prints their ratios. It uses
 * only the JDK, so that {@code acceptance/benchmark} can run it from source.
 */
public final class Benchmark {
  private static final String USAGE =
      """
      usage: acceptance/benchmark --peers DIR --workloads DIR [options]

        --peers DIR       holds NAME/run for each peer, and segment-dump/compare
        --workloads DIR   holds generate, which writes a workload's input and spec
        --only LIST       workloads (default: wiki,ads)
        --against LIST    peers; the first is also compared row for row (default: druid-native,hadoop-indexer,duckdb-floor)
        --from kafka      Ingot reads the same events from a topic, and then shows its memory over many windows
        --runs N          the median of this many runs is reported (default: 1)
        --heap SIZE       for every JVM (default: 4g)
        --scale N         of the input (default: 1)
        --work DIR        for input and output (default: acceptance/target/benchmark)
      """;

  private record Measurement(double seconds, long peakKilobytes, long zippedBytes) {}

  private final Map<String, String> options;
  private final Path project = Path.of(System.getProperty("ingot.home", "."));

  private Benchmark(Map<String, String> options) {
    this.options = options;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Map<String, String> options = new HashMap<>();
    for (int i = 0; i + 1 < args.length; i += 2) {
      options.put(args[i], args[i + 1]);
    }
    if (args.length % 2 != 0
        || !options.containsKey("--peers")
        || !options.containsKey("--workloads")
        || !options.keySet().stream().allMatch(key -> USAGE.contains("  " + key + " "))) {
      System.err.print(USAGE);
      System.exit(2);
    }
    Benchmark benchmark = new Benchmark(options);
    boolean same = true;
    for (String workload : benchmark.list("--only", "wiki,ads")) {
      same &= benchmark.measure(workload);
    }
    System.exit(same ? 0 : 1);
  }

  private List<String> list(String option, String otherwise) {
    return List.of(options.getOrDefault(option, otherwise).split(",", -1));
  }

  private List<String> peers() {
    return list("--against", "druid-native,hadoop-indexer,duckdb-floor");
  }

  private String tool(String option, String name) {
    return Path.of(requireNonNull(options.get(option)), name).toAbsolutePath().toString();
  }

  /** Prints one workload's table, and returns whether Ingot's rows equal the first peer's. */
  private boolean measure(String workload) throws IOException, InterruptedException {

    Map<String, List<String>> commands = new LinkedHashMap<>();
    commands.put(
        "ingot", List.of(project.resolve("ingot").toAbsolutePath().toString(), "run", "spec.json"));
    peers()
        .forEach(peer -> commands.put(peer, List.of(tool("--peers", peer + "/run"), "spec.json")));

    // Each program builds itself on first use, which a small run gets out of the way.
    Path small = generate(workload, "0.02");
    Path folder = generate(workload, options.getOrDefault("--scale", "1"));
    for (Map.Entry<String, List<String>> program : commands.entrySet()) {
      time(program.getKey(), program.getValue(), small);
    }
    if ("kafka".equals(options.get("--from"))) {
      return measureStream(workload, commands, folder);
    }
    print(workload, timeAll(commands, folder));
    return hasSameRows(folder, false);
  }

  private boolean measureStream(String workload, Map<String, List<String>> commands, Path folder)
      throws IOException, InterruptedException {

    List<String> stream =
        List.of(
            project.resolve("ingot").toAbsolutePath().toString(),
            "run",
            "supervisor.json",
            "--output=out",
            "--state=out/state",
            "--until-latest");
    commands.put("ingot", stream);
    Process kafka = startKafka(folder);
    try {
      Map<String, List<Measurement>> results = timeAll(commands, folder);
      print(workload + ", Kafka", results);
      boolean same = hasSameRows(folder, true);
      printMemory(stream, folder);
      return same;
    } finally {
      kafka.getOutputStream().close();
      kafka.waitFor();
    }
  }

  private Map<String, List<Measurement>> timeAll(Map<String, List<String>> commands, Path folder)
      throws IOException, InterruptedException {
    Map<String, List<Measurement>> results = new LinkedHashMap<>();
    for (int run = 0; run < Integer.parseInt(options.getOrDefault("--runs", "1")); run++) {
      for (Map.Entry<String, List<String>> program : commands.entrySet()) {
        results
            .computeIfAbsent(program.getKey(), name -> new ArrayList<>())
            .add(time(program.getKey(), program.getValue(), folder));
      }
    }
    return results;
  }

  /** The broker is the acceptance tests' own. */
  private Process startKafka(Path folder) throws IOException, InterruptedException {
    Path module = project.resolve("acceptance");
    if (new ProcessBuilder("mvn", "-B", "-q", "-Psystem", "-Dquick", "test-compile")
            .directory(project.toFile())
            .inheritIO()
            .start()
            .waitFor()
        != 0) {
      throw new IOException("cannot build the acceptance tests");
    }
    Process kafka =
        new ProcessBuilder(
                "java",
                "-cp",
                "target/test-classes:"
                    + Files.readString(module.resolve("target/classpath")).strip(),
                "io.ingot.acceptance.servers.BenchmarkTopic",
                folder.toString())
            .directory(module.toFile())
            .redirectError(folder.resolve("kafka.log").toFile())
            .start();
    if (kafka.inputReader(UTF_8).readLine() == null) {
      throw new IOException("cannot fill the topic; see " + folder.resolve("kafka.log"));
    }
    return kafka;
  }

  /** Runs with short windows, and prints the live heap and the checkpoint's size as they close. */
  private void printMemory(List<String> stream, Path folder)
      throws IOException, InterruptedException {
    delete(folder.resolve("out"));
    List<String> command = new ArrayList<>(stream);
    command.addAll(
        List.of("-Dingot.publish-every=20min", "-Dexecution.checkpointing.interval=500ms"));
    Process process = start("ingot-memory", command, folder);
    System.out.printf(
        Locale.ROOT, "%n%9s %13s %14s%n", "segments", "live heap MB", "checkpoint MB");
    while (!process.waitFor(2, TimeUnit.SECONDS)) {
      // Java skips the collection while native code holds an array, so one reading may be too high.
      long heap = Math.min(liveHeap(process), liveHeap(process));
      if (heap < Long.MAX_VALUE) {
        System.out.printf(
            Locale.ROOT,
            "%9d %13d %14.1f%n",
            files(folder.resolve("out").toFile())
                .filter(file -> file.getName().equals("descriptor.json"))
                .count(),
            heap >> 20,
            (double) files(folder.resolve("out/state").toFile()).mapToLong(File::length).sum()
                / 1e6);
      }
    }
    if (process.exitValue() != 0) {
      throw new IOException("the stream failed; see its log in " + folder);
    }
  }

  /**
   * The total of a histogram, which follows a full collection. Long.MAX_VALUE once the process has
   * ended.
   */
  private static long liveHeap(Process process) throws IOException {
    return new ProcessBuilder("jcmd", String.valueOf(process.pid()), "GC.class_histogram")
        .start()
        .inputReader(UTF_8)
        .lines()
        .filter(line -> line.startsWith("Total"))
        .mapToLong(line -> Long.parseLong(line.replaceAll(".* ", "")))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** Files may come and go meanwhile. */
  private static Stream<File> files(File place) {
    File[] children = place.listFiles();
    return children == null ? Stream.of(place) : Stream.of(children).flatMap(Benchmark::files);
  }

  /** A stream's segments are cut by time and numbered, so only whole intervals can be compared. */
  private boolean hasSameRows(Path folder, boolean stream)
      throws IOException, InterruptedException {
    String peer = peers().get(0);
    List<String> command =
        new ArrayList<>(
            List.of(
                tool("--peers", "segment-dump/compare"), "--summary", "out-" + peer, "out-ingot"));
    command.addAll(stream ? List.of("--ignore-sharding") : List.of());
    Process compare =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    List<String> lines = compare.inputReader(UTF_8).lines().toList();
    long ofShardType = lines.stream().filter(line -> line.contains("shardSpecTypes")).count();
    boolean same =
        compare.waitFor() == 0
            || (stream
                && lines.size() == ofShardType + 1
                && lines.contains(ofShardType + " differences"));
    System.out.println("rows against " + peer + ": " + (same ? "same" : String.join("\n", lines)));
    return same;
  }

  private Path generate(String workload, String scale) throws IOException, InterruptedException {
    Path work =
        Path.of(
            options.getOrDefault(
                "--work", project.resolve("acceptance/target/benchmark").toString()));
    Path folder = work.resolve(workload + "-" + scale).toAbsolutePath();
    if (!Files.exists(folder.resolve("spec.json"))
        && new ProcessBuilder(
                    tool("--workloads", "generate"), workload, folder.toString(), "--scale", scale)
                .inheritIO()
                .start()
                .waitFor()
            != 0) {
      throw new IOException("cannot generate " + workload);
    }
    return folder;
  }

  private Process start(String name, List<String> command, Path folder) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve(name + ".log").toFile());
    String heap = "-Xmx" + options.getOrDefault("--heap", "4g");
    builder.environment().putAll(Map.of("INGOT_JAVA_OPTS", heap, "PEER_JAVA_OPTS", heap));
    return builder.start();
  }

  private Measurement time(String name, List<String> command, Path folder)
      throws IOException, InterruptedException {
    Path out = folder.resolve("out");
    Path kept = folder.resolve("out-" + name);
    delete(out);
    delete(kept);
    long start = System.nanoTime();
    Process process = start(name, command, folder);
    long peak = 0;
    while (!process.waitFor(500, TimeUnit.MILLISECONDS)) {
      peak =
          Math.max(
              peak,
              Stream.concat(Stream.of(process.toHandle()), process.descendants())
                  .mapToLong(Benchmark::peakKilobytes)
                  .sum());
    }
    double seconds = (double) (System.nanoTime() - start) / 1e9;
    if (process.exitValue() != 0) {
      throw new IOException(name + " failed; see " + folder.resolve(name + ".log"));
    }
    if (!Files.exists(out)) {
      return new Measurement(seconds, peak, 0);
    }
    try (Stream<Path> files = Files.walk(Files.move(out, kept))) {
      return new Measurement(
          seconds,
          peak,
          files
              .filter(file -> file.endsWith("index.zip"))
              .mapToLong(file -> file.toFile().length())
              .sum());
    }
  }

  /** Linux's high-water mark of resident memory, or 0 where there is none to read. */
  private static long peakKilobytes(ProcessHandle process) {
    try (Stream<String> lines =
        Files.lines(Path.of("/proc", String.valueOf(process.pid()), "status"))) {
      return lines
          .filter(line -> line.startsWith("VmHWM:"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
          .sum();
    } catch (IOException | UncheckedIOException e) {
      return 0;
    }
  }

  private static void print(String workload, Map<String, List<Measurement>> results) {
    Measurement ingot = median(requireNonNull(results.get("ingot")));
    System.out.printf(
        Locale.ROOT,
        "%n%-16s %9s %12s %9s %9s %14s%n",
        workload,
        "seconds",
        "time/Ingot's",
        "peak MB",
        "zips MB",
        "Ingot's/zips");
    results.forEach(
        (name, runs) -> {
          Measurement peer = median(runs);
          boolean zips = peer.zippedBytes > 0;
          System.out.printf(
              Locale.ROOT,
              "%-16s %9.1f %12.2f %9d %9s %14s%n",
              name,
              peer.seconds,
              peer.seconds / ingot.seconds,
              peer.peakKilobytes / 1024,
              zips ? String.format(Locale.ROOT, "%.1f", (double) peer.zippedBytes / 1e6) : "",
              zips
                  ? String.format(
                      Locale.ROOT, "%.2f", (double) ingot.zippedBytes / (double) peer.zippedBytes)
                  : "");
        });
  }

  private static Measurement median(List<Measurement> runs) {
    return runs.stream()
        .sorted(Comparator.comparingDouble(Measurement::seconds))
        .toList()
        .get(runs.size() / 2);
  }

  private static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }
}
