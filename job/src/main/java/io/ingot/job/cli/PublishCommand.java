package io.ingot.job.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.ingot.core.IngotException;
import io.ingot.core.UsageException;
import io.ingot.druid.overlord.LoadWaiter;
import io.ingot.druid.publish.Backlog;
import io.ingot.druid.publish.LivePublisher;
import io.ingot.druid.publish.Publisher;
import io.ingot.job.report.Console;
import io.ingot.job.report.Published;
import io.ingot.sink.storage.Location;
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
    header = "Publish to Druid what earlier runs wrote.",
    description = {
      "",
      "Each run replaces or appends, as its spec said, oldest first. What Druid already has is left alone, so a second call changes nothing. It also finishes a run that failed while publishing.",
      ""
    },
    footer = {
      "",
      "Example:",
      "  ingot publish s3://bucket/segments --overlord http://localhost:8081 --wait"
    })
final class PublishCommand implements Callable<Integer> {
  private final Console console;

  @Mixin FolderArguments arguments = new FolderArguments();

  @Mixin WaitArguments waiting = new WaitArguments();

  PublishCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    FolderArguments.Opened opened = arguments.open(console);
    LivePublisher publisher = opened.publisher();
    if (publisher == null) {
      throw new UsageException(
          "say where to publish, with --overlord URL or a --spec that has a metadataUpdateSpec");
    }
    LoadWaiter waiter = waiting.waiter(console, opened.config(), true);
    List<Publisher.Outcome> outcomes = new ArrayList<>();
    for (Location folder : opened.folders()) {
      outcomes.addAll(Backlog.publish(folder, publisher, console::warn));
    }
    if (outcomes.isEmpty()) {
      throw new IngotException(
          "no run in "
              + arguments.directory
              + " got as far as its commit, so there is nothing to publish");
    }

    Published published = Published.of(publisher.address(), outcomes);
    published.await(waiter);
    console
        .out()
        .println(
            console.outIsTerminal()
                ? published.text()
                : published.addTo(
                    JsonNodeFactory.instance.objectNode().put("segments", published.segments())));
    return 0;
  }
}
