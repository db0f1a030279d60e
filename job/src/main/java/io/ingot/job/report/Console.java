package io.ingot.job.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Where a command runs and talks.
 *
 * @param directory where relative paths start
 * @param onCluster whether Flink has called the command, and runs its jobs
 * @param interrupts starts to watch for Ctrl-C, for a command that stops in its own way
 */
public record Console(
    Path directory,
    PrintStream out,
    PrintStream err,
    boolean outIsTerminal,
    boolean errIsTerminal,
    boolean onCluster,
    Supplier<CompletableFuture<Void>> interrupts) {

  /**
   * This process's own. Java cannot tell which of its streams is a terminal, so the launcher says.
   */
  public static Console ofProcess() {
    return new Console(
        Path.of("").toAbsolutePath(),
        new PrintStream(System.out, true, UTF_8),
        new PrintStream(System.err, true, UTF_8),
        Boolean.getBoolean("ingot.terminal.out"),
        Boolean.getBoolean("ingot.terminal.err"),
        false,
        Interrupts::watch);
  }

  /** That of Flink's client or JobManager, whose signals are Flink's own. */
  public static Console ofCluster() {
    Console process = ofProcess();
    return new Console(
        process.directory, process.out, process.err, false, false, true, CompletableFuture::new);
  }

  public void warn(String warning) {
    err.println("warning: " + warning);
  }
}
