package io.ingot.acceptance.servers;

import io.ingot.acceptance.harness.Job;
import io.ingot.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;

/** Ingot in a process of its own, for tests that kill it. */
public final class IngotProcess {
  private IngotProcess() {}

  /** Starts {@code run spec.json} in a job's folder. */
  public static Process run(Job job, String... options) throws IOException {
    return command(job, Stream.concat(Stream.of("run", "spec.json"), Stream.of(options)).toList());
  }

  /** Starts any command in a job's folder. */
  public static Process command(Job job, List<String> arguments) throws IOException {
    List<String> command =
        Servers.java(
            "512m",
            System.getProperty("java.class.path"),
            "-Djava.io.tmpdir=" + Files.createDirectories(job.folder().resolve("tmp")),
            Main.class.getName());
    command.addAll(arguments);
    return Servers.start("ingot", job.writeSpec().folder(), command);
  }
}
