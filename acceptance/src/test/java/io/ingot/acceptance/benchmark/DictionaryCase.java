package io.ingot.acceptance.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.io.storage.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * A large dictionary in a small heap: built, grown by a hundredth, and then by two jobs at once.
 */
record DictionaryCase(Workloads workloads) {
  void run() throws Exception {
    Path folder = workloads.folder("distinct");
    Path out = folder.resolve("out");
    Location.of(out).delete();
    Location.of(folder.resolve("more")).delete();
    Race race = new Race(folder, "1g");
    Race.Result built = race.time("build", Race.ingot("run", "spec.json"));
    int values = race.report("build").path("read").asInt();
    long before = Race.bytes(out, ".*\\.zst");
    System.out.printf(
        Locale.ROOT,
        "%n%,d values: %.1f s, peak %d MB, %.1f MB stored%n",
        values,
        built.seconds(),
        built.peakKilobytes() / 1024,
        before / 1e6);

    int step = values / 100;
    Race.Result grown = race.time("grow", more(folder, "grow", values, step, "input,"));
    System.out.printf(
        Locale.ROOT,
        "the same and 1%% more: %.1f s, peak %d MB, %.1f%% of its bytes written%n",
        grown.seconds(),
        grown.peakKilobytes() / 1024,
        100.0 * (Race.bytes(out, ".*\\.zst") - before) / before);

    List<List<String>> both =
        List.of(
            more(folder, "left", values + step, step, ""),
            more(folder, "right", values + 2 * step, step, ""));
    List<Process> together =
        List.of(race.start("left", both.get(0)), race.start("right", both.get(1)));
    System.out.println(
        "two jobs at once end with "
            + together.stream().map(job -> job.onExit().join().exitValue()).toList());
    Files.writeString(
        folder.resolve("all.spec.json"),
        Workloads.with(Workloads.spec(folder), "/spec/ioConfig/inputSpec", "paths: 'input,more'")
            .toString());
    race.time("all", Race.ingot("run", "all.spec.json"));
    race.time("inspect", Race.ingot("inspect", "out", "--json", "--rows=1"));
    assertThat(race.report("inspect").at("/tables/0/firstRows/0/users").asInt())
        .isEqualTo(values + 3 * step);
    System.out.printf(
        Locale.ROOT, "afterwards all %,d values have ids of their own%n", values + 3 * step);
  }

  /** Writes new values, and returns the command that reads them. */
  private static List<String> more(Path folder, String name, int first, int count, String alsoRead)
      throws IOException {
    Files.write(
        Files.createDirectories(folder.resolve("more")).resolve(name),
        IntStream.range(first, first + count).mapToObj(Workloads::user).toList());
    Files.writeString(
        folder.resolve(name + ".spec.json"),
        Workloads.with(
                Workloads.spec(folder),
                "/spec/ioConfig/inputSpec",
                "paths: '" + alsoRead + "more/" + name + "'")
            .toString());
    return Race.ingot("run", name + ".spec.json");
  }
}
