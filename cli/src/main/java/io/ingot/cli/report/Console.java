package io.ingot.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Messages;
import io.ingot.job.Deployment;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/**
 * Where a command runs and talks.
 *
 * @param directory where relative paths start
 */
public record Console(
    Path directory,
    InputStream in,
    PrintStream out,
    PrintStream err,
    boolean outIsTerminal,
    boolean errIsTerminal,
    Deployment deployment) {

  /** One with nothing on standard input. */
  public Console(
      Path directory,
      PrintStream out,
      PrintStream err,
      boolean outIsTerminal,
      boolean errIsTerminal,
      Deployment deployment) {
    this(
        directory,
        InputStream.nullInputStream(),
        out,
        err,
        outIsTerminal,
        errIsTerminal,
        deployment);
  }

  /**
   * This process's own. Java cannot tell which of its streams is a terminal, so the launcher says.
   */
  public static Console ofProcess() {
    return new Console(
        Path.of("").toAbsolutePath(),
        System.in,
        new PrintStream(System.out, true, UTF_8),
        new PrintStream(System.err, true, UTF_8),
        Boolean.getBoolean("ingot.terminal.out"),
        Boolean.getBoolean("ingot.terminal.err"),
        new Deployment.Embedded(Interrupts::watch));
  }

  /** That of Flink's client or JobManager, whose signals are Flink's own. */
  public static Console ofCluster() {
    Console process = ofProcess();
    return new Console(
        process.directory,
        process.in,
        process.out,
        process.err,
        false,
        false,
        new Deployment.Cluster());
  }

  /** This console, for a step whose result the command reads itself. */
  public Console printingJsonTo(OutputStream result) {
    return new Console(
        directory, in, new PrintStream(result, true, UTF_8), err, false, errIsTerminal, deployment);
  }

  public boolean onCluster() {
    return deployment instanceof Deployment.Cluster;
  }

  /** Runs a command, and says so if Ctrl-C or {@code kill} ends the process meanwhile. */
  public int sayingIfInterrupted(IntSupplier command) {
    AtomicBoolean running = new AtomicBoolean(true);
    Runnable notice =
        () -> {
          if (running.get()) {
            err.println(
                (errIsTerminal ? Progress.CLEAR_LINE : "")
                    + "error: interrupted; to finish the work, run the same command again");
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(notice));
    try {
      return command.getAsInt();
    } finally {
      running.set(false);
    }
  }

  public void warn(String warning) {
    err.println("warning: " + warning);
  }

  /** Prints a command's result: text for a person at a terminal, else JSON for a script. */
  public void printResult(Supplier<String> text, Supplier<ObjectNode> json) {
    out.println(outIsTerminal ? text.get() : json.get());
  }

  /** Says where a job has listed its bad rows, if it had any. */
  void warnOfBadRows(long count, String rejects) {
    if (count > 0) {
      warn(Messages.count(count, "bad row") + ", with place and reason in " + rejects);
    }
  }
}
