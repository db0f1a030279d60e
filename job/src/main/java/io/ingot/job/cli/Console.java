package io.ingot.job.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.sink.storage.Location;
import java.io.PrintStream;
import java.nio.file.Path;

/**
 * Where a command runs and talks.
 *
 * @param directory where relative paths start
 */
public record Console(
    Path directory,
    PrintStream out,
    PrintStream err,
    boolean outIsTerminal,
    boolean errIsTerminal) {

  /**
   * This process's own. Java cannot tell which of its streams is a terminal, so the launcher says.
   */
  static Console ofProcess() {
    return new Console(
        Path.of("").toAbsolutePath(),
        new PrintStream(System.out, true, UTF_8),
        new PrintStream(System.err, true, UTF_8),
        Boolean.getBoolean("ingot.terminal.out"),
        Boolean.getBoolean("ingot.terminal.err"));
  }

  void warn(String warning) {
    err.println("warning: " + warning);
  }
}
