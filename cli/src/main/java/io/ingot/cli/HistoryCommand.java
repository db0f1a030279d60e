package io.ingot.cli;

import com.google.common.collect.Iterables;
import io.ingot.cli.report.Console;
import io.ingot.cli.report.HistoryReport;
import io.ingot.sink.commit.History;
import io.ingot.sink.targets.Waiter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code ingot history}. */
@Command(
    name = "history",
    sortOptions = false,
    header = "List the runs that have committed, and what each replaced.",
    description = {
      "",
      "It reads the commit log in DIR. If a run was killed as it committed, only Druid can tell whether the commit has landed, and --overlord asks it.",
      ""
    },
    footer = {"", "Example:", "  ingot history s3://bucket/segments/events"})
final class HistoryCommand implements Callable<Integer> {
  private final Console console;

  @Mixin FolderArguments arguments = new FolderArguments();

  @Mixin WaitArguments waiting = new WaitArguments();

  HistoryCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    FolderArguments.Opened opened = arguments.open(console);
    waiting.applyTo(opened.config());
    List<History> histories = new ArrayList<>();
    for (FolderArguments.StoredTable table : opened.tables()) {
      History history = History.read(table.protocol());
      Waiter waiter =
          waiting.waiter(table.target().type(), table.protocol().publisher(), opened.context());
      if (!history.runs().isEmpty()) {
        waiter.await(Iterables.getLast(history.runs()).outcome().receipt(), console::warn);
      }
      histories.add(history);
    }
    HistoryReport report = HistoryReport.of(histories);
    console.printResult(report::text, report::json);
    return 0;
  }
}
