package io.ingot.cli;

import io.ingot.cli.report.Console;
import io.ingot.cli.run.Storage;
import io.ingot.core.UsageException;
import io.ingot.io.storage.Location;
import io.ingot.job.plan.IngestPlan;
import io.ingot.job.plan.IngotOptions;
import io.ingot.sink.commit.CommitLog;
import io.ingot.sink.commit.CommitProtocol;
import io.ingot.sink.commit.Publisher;
import io.ingot.sink.targets.Target;
import io.ingot.sink.targets.TargetContext;
import io.ingot.sink.targets.TargetFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of the commands that work on earlier runs' output. */
final class FolderArguments {
  @Parameters(
      index = "0",
      paramLabel = "DIR",
      description = "The output of earlier runs, or one datasource's folder in it.")
  String directory = "";

  @Option(
      names = "--spec",
      paramLabel = "FILE",
      order = 5,
      description =
          "A spec whose target, metadataUpdateSpec and jobProperties say how to reach the server and the storage.")
  @Nullable String spec;

  @Mixin DruidArguments druid = new DruidArguments();

  @Mixin ConfigArguments settings = new ConfigArguments();

  /** A table's folder, with the publisher that the arguments name for it. */
  record StoredTable(TargetFactory target, CommitProtocol protocol) {}

  /** What the arguments name. */
  record Opened(
      Configuration config, TargetContext context, Location root, List<StoredTable> tables) {}

  Opened open(Console console) throws IOException {
    Configuration config = settings.read(console);
    druid.applyTo(config);
    IngotOptions.validate(config);
    Storage withoutSpec = new Storage(console, config);
    IngestPlan job = spec == null ? null : withoutSpec.readSpec(spec, warning -> {});
    Storage storage = job == null ? withoutSpec : withoutSpec.forSpec(job);
    TargetContext context = storage.targetContext();
    Location root = storage.locate(directory);
    List<StoredTable> tables = new ArrayList<>();
    for (CommitLog log : CommitLog.under(root)) {
      TargetFactory target = TargetFactory.named(log.targetType().orElseThrow());
      Publisher publisher =
          Stream.ofNullable(job)
              .flatMap(plan -> plan.tables().stream())
              .map(IngestPlan.PlannedTable::target)
              .filter(
                  planned ->
                      planned.type().equals(target.type())
                          && planned.publisher().serves(log.folder().name()))
              .map(Target::publisher)
              .findFirst()
              .orElseGet(() -> target.publisher(context));
      tables.add(
          new StoredTable(
              target,
              new CommitProtocol(log, publisher, config.get(TargetContext.COMMIT_TIMEOUT))));
    }
    if (tables.isEmpty()) {
      throw new UsageException(root + " holds no output of ingot run");
    }
    return new Opened(config, context, root, tables);
  }
}
