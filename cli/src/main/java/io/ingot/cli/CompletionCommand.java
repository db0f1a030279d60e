package io.ingot.cli;

import io.ingot.cli.report.Console;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

/** {@code ingot completion}. */
@Command(
    name = "completion",
    header = "Print a completion script for bash and zsh.",
    footer = {"", "Example:", "  source <(ingot completion)"})
record CompletionCommand(Console console) implements Runnable {
  @Override
  public void run() {
    console.out().println(AutoComplete.bash("ingot", Main.commandLine(console)));
  }
}
