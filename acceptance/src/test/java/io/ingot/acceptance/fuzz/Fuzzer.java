package io.ingot.acceptance.fuzz;

import io.ingot.acceptance.servers.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** What {@code acceptance/fuzz} runs. */
public final class Fuzzer {
  private static final FuzzTarget TARGET =
      FuzzTarget.valueOf(System.getProperty("target").toUpperCase(Locale.ROOT));

  private Fuzzer() {}

  /** Writes the target's seeds to a folder. */
  public static void main(String[] args) throws IOException {
    List<byte[]> seeds = TARGET.seeds();
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(Files.createDirectories(Path.of(args[0])).resolve("seed-" + i), seeds.get(i));
    }
  }

  /** Jazzer calls this first, so that loading classes does not count against an input's time. */
  public static void fuzzerInitialize() throws IOException {
    for (byte[] seed : TARGET.seeds()) {
      TARGET.accepts(seed);
    }
  }

  /** And then this. A finding is saved in a form that does not depend on today's seeds. */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    byte[] plain =
        TARGET == FuzzTarget.SPEC && input.length > 0 && input[0] != '{'
            ? SpecEdits.apply(input)
            : input;
    try {
      TARGET.accepts(plain);
    } catch (RuntimeException | Error e) {
      Path findings =
          Servers.PROJECT
              .resolve("acceptance/src/test/resources/fuzz")
              .resolve(System.getProperty("target"));
      Files.write(
          Files.createDirectories(findings)
              .resolve(
                  HexFormat.of()
                      .toHexDigits(
                          Arrays.toString(Arrays.copyOf(e.getStackTrace(), 3)).hashCode())),
          plain);
      throw e;
    }
  }
}
