package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.servers.Feed;
import io.ingot.acceptance.servers.Servers;
import io.ingot.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command in a process of its own, with a small disk or few file descriptors. */
@Tag("system")
class MachineLimitsTest {
  private Job job;

  @BeforeEach
  void createJob(@TempDir Path folder) {
    job = new Job(folder);
  }

  @Test
  void aFullTemporaryDiskIsNamedWithItsSetting() throws Exception {
    job.rows(incompressibleRows(40_000));

    Process run = start(mountSmall("small", 32), "-Dio.tmp.dirs=small", "-Dingot.memory=1m");

    assertThat(run.waitFor()).as(printed()).isOne();
    assertThat(printed()).contains("small is full", "io.tmp.dirs").doesNotContain("\tat ");
    assertThat(job.files(Job.COMMIT_MARKS)).isEmpty();
  }

  @Test
  void aFullStateDiskIsNamedWithItsOptionAndTheStreamRestarts() throws Exception {
    new Feed(job, 1).rows(0, incompressibleRows(4_000));

    Process run =
        start(mountSmall("state", 2), "--state=state", "-Dexecution.checkpointing.interval=200ms");

    Servers.await("the message", () -> !run.isAlive() || printed().contains("is full"));
    run.destroyForcibly().waitFor();
    assertThat(printed()).contains("the state folder", "is full", "--state", "restarting");
  }

  @Test
  void twoThousandSparseColumnsNeedFewOpenFiles() throws Exception {
    job.set("parse", "dimensionsSpec: {}")
        .rows(
            IntStream.range(0, 40_000)
                .mapToObj(row -> "c%d: 'v%d'".formatted(row % 2000, row))
                .toArray(String[]::new));

    assertThat(start("ulimit -n 1024", "-Dingot.memory=1m").waitFor()).as(printed()).isZero();
    assertThat(printed()).contains("\"rowsAfterRollup\":40000");
  }

  private static String[] incompressibleRows(int count) {
    Random random = new Random(1);
    return IntStream.range(0, count)
        .mapToObj(
            row ->
                random
                    .ints(1500, 'a', 'z' + 1)
                    .collect(
                        StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append))
        .map(text -> "d: '" + text + "'")
        .toArray(String[]::new);
  }

  private static String mountSmall(String folder, int megabytes) {
    return "mkdir %1$s && mount -t tmpfs -o size=%2$dm tmpfs %1$s".formatted(folder, megabytes);
  }

  /** The shell command runs first, and what it mounts is seen by this process alone. */
  private Process start(String shellCommand, String... options) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "unshare",
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                shellCommand + " && exec \"$@\"",
                "-"));
    command.addAll(
        Servers.java(
            "512m",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "run",
            "spec.json"));
    command.addAll(List.of(options));
    return Servers.own(
        new ProcessBuilder(command)
            .directory(job.writeSpec().folder().toFile())
            .redirectErrorStream(true)
            .redirectOutput(job.folder().resolve("printed").toFile())
            .start());
  }

  private String printed() throws IOException {
    return Files.readString(job.folder().resolve("printed"));
  }
}
