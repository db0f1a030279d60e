package io.ingot.acceptance.fuzz;

import java.nio.file.Files;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.nio.file.Path;
/** What {@code acceptance/fuzz} runs. */
public final class Fuzzer {
  private static final Target TARGET = Target.valueOf(System.getProperty("target").toUpperCase(Locale.ROOT));

  private Fuzzer() {}

  /** Writes the target's seeds to a folder. */
  public static void main(String[] args) throws IOException {
    List<byte[]> seeds = TARGET.seeds();
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(Files.createDirectories(Path.of(args[0])).resolve("seed-" + i), seeds.get(i));
    }
  }

  /** Jazzer calls this. */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    TARGET.accepts(input);
  }
}
