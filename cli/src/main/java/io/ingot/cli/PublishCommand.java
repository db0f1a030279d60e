package io.ingot.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.cli.report.Console;
import io.ingot.cli.report.Published;
import io.ingot.core.IngotException;
import io.ingot.core.UsageException;
import io.ingot.io.storage.Location;
import io.ingot.job.plan.IngotOptions;
import io.ingot.sink.commit.Backlog;
import io.ingot.sink.commit.Outcome;
import io.ingot.sink.commit.Publisher;
import io.ingot.sink.targets.Waiter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code ingot publish}. */
@Command(
    name = "publish",
    sortOptions = false,
    header = "Publish what earlier runs wrote.",
    description = {
      "",
      "Each run replaces or appends, as its spec said, oldest first. What the server already has is left alone, so a second call changes nothing. It also finishes a run that failed while publishing. With --allow-shrink it finishes the latest run that was refused for losing events, also where no server is named.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  ingot publish s3://bucket/segments --overlord http://localhost:8081 --wait",
      "  ingot publish out-pinot --spec spec-with-controller.json"
    })
final class PublishCommand implements Callable<Integer> {
  private final Console console;

  @Mixin FolderArguments arguments = new FolderArguments();

  @Mixin ShrinkArguments shrink = new ShrinkArguments();

  @Mixin WaitArguments waiting = new WaitArguments();

  PublishCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    FolderArguments.Opened opened = arguments.open(console);
    waiting.applyTo(opened.config());
    shrink.applyTo(opened.config());
    boolean allowShrink = opened.config().get(IngotOptions.ALLOW_SHRINK);
    List<FolderArguments.StoredTable> tables = new ArrayList<>(opened.tables());
    // With no server, all that can be left to do is a run that was refused.
    if (!allowShrink || tables.stream().anyMatch(table -> table.protocol().publisher().isLive())) {
      tables.removeIf(table -> !table.protocol().publisher().isLive());
    }
    if (tables.isEmpty()) {
      throw new UsageException(
          "say where to publish, with --overlord URL or a --spec that has a metadataUpdateSpec or a target with a server");
    }
    for (FolderArguments.StoredTable table : opened.tables()) {
      if (!tables.contains(table)) {
        Location folder = table.protocol().log().folder();
        console.warn(
            folder + " is left out, as no " + table.target().type() + " server is named for it");
      }
    }
    // A spec names one target, and --overlord goes with no other, so the tables share their server.
    Publisher publisher = tables.get(0).protocol().publisher();
    Waiter waiter = waiting.waiter(tables.get(0).target().type(), publisher, opened.context());
    List<Outcome> outcomes = new ArrayList<>();
    for (FolderArguments.StoredTable table : tables) {
      outcomes.addAll(Backlog.publish(table.protocol(), allowShrink, console::warn));
    }
    if (outcomes.isEmpty() && publisher.isLive()) {
      throw new IngotException(
          "no run in "
              + arguments.directory
              + " got as far as its commit, so there is nothing to publish");
    }

    Published published = new Published(publisher.address(), outcomes);
    published.await(waiter, console::warn);
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("segments", published.segments());
    console.printResult(published::text, () -> published.addTo(json));
    return 0;
  }
}
