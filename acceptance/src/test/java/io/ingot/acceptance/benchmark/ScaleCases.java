package io.ingot.acceptance.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;

/** Each case at two sizes, one ten times the other, in a 1 GB heap. */
record ScaleCases(Workloads workloads) {
  void run(List<String> only) throws Exception {
    System.out.printf(
        Locale.ROOT,
        "%n%-12s %12s %9s %9s %9s %9s%n",
        "scale",
        "rows",
        "a tenth",
        "seconds",
        "ratio",
        "peak MB");
    for (String name :
        only.isEmpty() ? List.of("wiki", "ads", "buckets", "dimensions", "files", "skew") : only) {
      List<String> sizes = name.matches("wiki|ads") ? List.of("0.3", "3") : List.of("0.1", "1");
      Race.Result small = race(name, sizes.get(0)).run(1).get("ingot");
      Race race = race(name, sizes.get(1));
      Race.Result large = race.run(1).get("ingot");
      JsonNode report = race.report("ingot");
      assertThat(report.path("processed")).isEqualTo(report.path("read"));
      System.out.printf(
          Locale.ROOT,
          "%-12s %,12d %9.1f %9.1f %9.1f %9d%n",
          name,
          report.path("read").asLong(),
          small.seconds(),
          large.seconds(),
          large.seconds() / small.seconds(),
          large.peakKilobytes() / 1024);
    }
  }

  private Race race(String name, String size) throws Exception {
    return new Race(workloads.folder(name, size), "1g")
        .add("ingot", Race.ingot("run", "spec.json"));
  }
}
