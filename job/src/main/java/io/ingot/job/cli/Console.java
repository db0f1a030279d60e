package io.ingot.job.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Where a command runs and talks.
 *
 * @param directory where relative paths start
 * @param interrupts starts to watch for Ctrl-C, for a command that stops in its own way
 */
public record Console(
    Path directory,
    PrintStream out,
    PrintStream err,
    boolean outIsTerminal,
    boolean errIsTerminal,
    Supplier<CompletableFuture<Void>> interrupts) {

  /**
   * This process's own. Java cannot tell which of its streams is a terminal, so the launcher says.
   */
  static Console ofProcess() {
    return new Console(
        Path.of("").toAbsolutePath(),
        new PrintStream(System.out, true, UTF_8),
        new PrintStream(System.err, true, UTF_8),
        Boolean.getBoolean("ingot.terminal.out"),
        Boolean.getBoolean("ingot.terminal.err"),
        Interrupts::watch);
  }

  void warn(String warning) {
    err.println("warning: " + warning);
  }
}
