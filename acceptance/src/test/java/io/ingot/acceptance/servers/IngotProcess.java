package io.ingot.acceptance.servers;

import io.ingot.acceptance.harness.Job;
import io.ingot.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** Ingot in a process of its own, for tests that kill it. */
public final class IngotProcess {
  private IngotProcess() {}

  /** Starts {@code run spec.json} in a job's folder. */
  public static Process run(Job job, String... options) throws IOException {
    List<String> command =
        Servers.java(
            "512m",
            System.getProperty("java.class.path"),
            "-Djava.io.tmpdir=" + Files.createDirectories(job.folder().resolve("tmp")),
            Main.class.getName(),
            "run",
            "spec.json");
    command.addAll(List.of(options));
    return Servers.start("ingot", job.writeSpec().folder(), command);
  }
}
