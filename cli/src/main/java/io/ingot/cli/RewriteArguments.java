package io.ingot.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.cli.report.Console;
import io.ingot.cli.report.RewriteReport;
import io.ingot.cli.rewrite.Datasource;
import io.ingot.cli.rewrite.Rewriter;
import io.ingot.cli.run.FlinkRunner;
import io.ingot.cli.run.RunContext;
import io.ingot.cli.run.Storage;
import io.ingot.core.UsageException;
import io.ingot.io.storage.Location;
import io.ingot.job.plan.Compaction;
import io.ingot.job.plan.IngestPlan;
import io.ingot.job.plan.IngotOptions;
import io.ingot.sink.commit.CommitLog;
import io.ingot.sink.targets.Waiter;
import io.ingot.spec.SpecContext;
import io.ingot.spec.SpecReader;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of the commands that write a datasource's segments anew. */
final class RewriteArguments {
  @Parameters(paramLabel = "DIR", description = "A datasource's folder in deep storage.")
  String directory = "";

  @Option(
      names = "--interval",
      paramLabel = "START/END",
      required = true,
      order = 0,
      description = "The time to work on, such as 2024-03-01/P1M. It does not include its end.")
  String interval = "";

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      order = 10,
      description = "How many tasks work at once. Default: one for each core.")
  @Nullable Integer parallelism;

  @Mixin DruidArguments druid = new DruidArguments();
  @Mixin WaitArguments waiting = new WaitArguments();
  @Mixin ConfigArguments settings = new ConfigArguments();

  /** What a command does with the datasource. */
  @FunctionalInterface
  interface Work {
    RewriteReport run(Datasource table, Rewriter rewriter, Interval interval) throws Exception;
  }

  /** Fills a compact task in from the arguments, does the work and prints its report. */
  void execute(Console console, String command, ObjectNode task, Work work) throws Exception {
    Instant started = Instant.now();
    Configuration config = settings.read(console);
    if (parallelism != null) {
      config.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
    }
    druid.applyTo(config);
    waiting.applyTo(config);
    IngotOptions.validate(config);
    try (FlinkRunner flink = FlinkRunner.start(console, config)) {
      Storage storage = new Storage(console, config);
      Location folder = folder(storage.locate(directory).asDeepStorage());
      task.put("type", "compact").put("dataSource", folder.name()).put("interval", interval);
      IngestPlan plan =
          SpecReader.read(task, command, SpecContext.of(config, storage::locate, console::warn));
      Compaction compaction = (Compaction) plan.mode();
      Datasource table = Datasource.open(storage, config, plan, folder);
      Waiter waiter =
          waiting.waiter(plan.target().type(), plan.target().publisher(), storage.targetContext());
      RunContext context = new RunContext(console, config, flink, folder, waiter, started);
      work.run(table, new Rewriter(table, compaction, context), compaction.intervals().get(0))
          .print(console);
    }
  }

  /** A folder that Druid alone has written holds no log. */
  private static Location folder(Location given) throws IOException {
    List<CommitLog> logs = CommitLog.under(given);
    if (logs.size() > 1) {
      throw new UsageException(
          given
              + " holds several datasources; name the folder of one, such as "
              + logs.get(0).folder());
    }
    return logs.isEmpty() ? given : logs.get(0).folder();
  }
}
