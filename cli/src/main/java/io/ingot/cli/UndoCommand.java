package io.ingot.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.cli.report.Console;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.sink.commit.Undo;
import io.ingot.sink.commit.UndoPlan;
import io.ingot.sink.targets.Waiter;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code ingot undo}. */
@Command(
    name = "undo",
    sortOptions = false,
    header = "Take a run back, and bring back what it replaced.",
    description = {
      "",
      "Rows that were appended after the run are kept. If later data has replaced the run's rows, nothing changes. A second call does nothing, so it is safe to run again after a crash.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  ingot undo s3://bucket/segments/events --overlord http://localhost:8081 --wait",
      "  ingot undo segments/events 3fa85f64"
    })
final class UndoCommand implements Callable<Integer> {
  private final Console console;

  @Mixin FolderArguments arguments = new FolderArguments();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "RUN",
      description = "The run, as ingot history names it. Default: the last one.")
  @Nullable String run;

  @Mixin WaitArguments waiting = new WaitArguments();

  UndoCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    FolderArguments.Opened opened = arguments.open(console);
    waiting.applyTo(opened.config());
    if (opened.tables().size() > 1) {
      throw new UsageException(
          opened.root()
              + " holds several tables; name the folder of one, such as "
              + opened.tables().get(0).protocol().log().folder());
    }
    FolderArguments.StoredTable table = opened.tables().get(0);
    String type = table.target().type();
    UndoPlan.Planner planner = table.target().undoPlanner();
    Waiter waiter = waiting.waiter(type, table.protocol().publisher(), opened.context());
    List<Undo.Result> results = new Undo(table.protocol(), type, planner).execute(run);
    for (Undo.Result result : results) {
      waiter.await(result.by().outcome().receipt(), console::warn);
    }
    console.printResult(
        () -> results.stream().map(UndoCommand::text).collect(Collectors.joining("\n")),
        () -> json(results));
    return 0;
  }

  private static String text(Undo.Result result) {
    String run = "run " + result.run().shortName() + " of " + result.run().record().table();
    if (result.earlier()) {
      return "The "
          + run
          + " is already undone, so nothing has changed. To go further back, name a run from ingot history.";
    }
    return "Undid the "
        + run
        + ". Its intervals now hold "
        + Messages.count(result.by().record().files().size(), "segment")
        + (result.kept() == 0 ? "" : ", " + Messages.number(result.kept()) + " appended since")
        + ". To take this back, undo the run "
        + result.by().shortName()
        + ".";
  }

  private static ObjectNode json(List<Undo.Result> results) {
    ObjectNode json = json(results.get(0));
    ArrayNode views = json.putArray("views");
    results.stream().skip(1).map(UndoCommand::json).forEach(views::add);
    return json;
  }

  private static ObjectNode json(Undo.Result result) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("table", result.run().record().table())
        .put("undone", result.run().shortName())
        .put("run", result.by().shortName())
        .put("alreadyUndone", result.earlier())
        .put("target", result.by().outcome().receipt().target())
        .put("segments", result.by().record().files().size())
        .put("keptSegments", result.kept());
  }
}
