package io.ingot.job.cli;

import io.ingot.core.UsageException;
import io.ingot.druid.jdbc.MetadataStore;
import io.ingot.druid.overlord.LoadWaiter;
import io.ingot.druid.overlord.Overlord;
import io.ingot.druid.publish.LivePublisher;
import io.ingot.druid.publish.Publisher;
import io.ingot.druid.publish.StoragePublisher;
import io.ingot.druid.record.Intent;
import io.ingot.job.DruidTables;
import io.ingot.job.IngotOptions;
import io.ingot.job.report.Console;
import io.ingot.job.run.BatchRun;
import io.ingot.job.run.FlinkRunner;
import io.ingot.job.run.Inputs;
import io.ingot.job.run.Reprocessing;
import io.ingot.job.run.Storage;
import io.ingot.job.run.StreamRun;
import io.ingot.job.spec.JobSpec;
import io.ingot.job.stream.StateFolder;
import io.ingot.sink.storage.Location;
import io.ingot.sink.table.TableFolder;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code ingot run}. */
@Command(
    name = "run",
    usageHelpWidth = 100,
    sortOptions = false,
    header = "Run a spec and write its segments.",
    description = {
      "",
      "SPEC is a Druid index_hadoop, index_parallel or Kafka supervisor spec, unchanged. Relative paths in it start at the working directory.",
      "",
      "Each segment becomes an index.zip under OUTPUT/DATASOURCE/. When all are written, a descriptor.json appears beside each; a job that fails leaves none.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  ingot run spec.json --output segments",
      "  ingot run spec.json --output s3://bucket/segments --overlord http://localhost:8081 --wait",
      "  ingot run supervisor.json --output segments --overlord http://localhost:8081 --state state",
      "  INGOT_JAVA_OPTS=-Xmx8g ingot run spec.json --parallelism 4 > report.json",
      "",
      "A bad row stops a batch and is named by file and line. To set such rows aside and go on, put \"ignoreInvalidRows\": true in the spec's tuningConfig.",
      "",
      "Standard output is a table on a terminal, else one line of JSON. The exit status is 0, 1 if the job failed, or 2 for bad usage or a bad spec."
    })
final class RunCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(paramLabel = "SPEC", description = "The spec, a JSON file.")
  String specFile = "";

  @Option(
      names = "--output",
      paramLabel = "URI",
      order = 1,
      description =
          "Where segments go: a folder, s3://... or hdfs://... Overrides the spec's segmentOutputPath.")
  @Nullable String output;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      order = 10,
      description = "How many tasks work at once. Default: one for each core.")
  @Nullable Integer parallelism;

  @Option(
      names = "--again",
      order = 5,
      description = "Append although the same spec has appended the same files before.")
  boolean again;

  @Mixin DruidArguments druid = new DruidArguments();

  @Mixin StreamArguments stream = new StreamArguments();
  @Mixin WaitArguments waiting = new WaitArguments();

  @Mixin ConfigArguments settings = new ConfigArguments();

  RunCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws Exception {
    Instant started = Instant.now();
    Configuration config = settings.read(console);
    if (output != null) {
      config.set(IngotOptions.OUTPUT, output);
    }
    if (parallelism != null) {
      config.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
    }
    druid.applyTo(config);
    IngotOptions.validate(config);
    try (FlinkRunner flink = FlinkRunner.start(console, config)) {
      JobSpec spec =
          new Storage(console, config, Map.of()).readSpec(specFile, config, console::warn);
      Storage storage = new Storage(console, config, spec.destination().jobProperties());
      if (console.onCluster()) {
        storage.warnOfUnusedKeys(config, spec.destination().jobProperties());
      }
      Location folder = storage.outputOf(spec, config);
      if (folder == null) {
        throw new UsageException(
            "say where the segments go, with --output DIR or the spec's ioConfig.segmentOutputPath");
      }
      LivePublisher live = DruidArguments.publisher(console, config, spec.destination());
      stream.check(spec.stream() != null);
      if (spec.other() != null && live != null) {
        throw new UsageException(
            "the spec's target is "
                + spec.other()
                + ", so --overlord and metadataUpdateSpec do not apply");
      }

      LoadWaiter waiter = waiting.waiter(console, config, live != null);
      Publisher publisher = live == null ? new StoragePublisher() : live;
      if (spec.stream() == null) {
        Intent intent = intentOf(spec, live);
        Inputs inputs = Inputs.find(console::warn, config, storage, spec, folder, live);
        claim(folder, spec);
        new BatchRun(
                console,
                spec,
                intent.restingOn(inputs.basis()),
                publisher,
                folder,
                BatchRun.Input.of(inputs))
            .execute(flink, config, started, waiter);
        return 0;
      }
      if (again || (live != null && !(live.catalog() instanceof Overlord))) {
        throw new UsageException(
            again ? "--again is for a batch spec with appendToExisting" : MetadataStore.NO_APPEND);
      }
      try (StateFolder state =
          stream.openState(console, config, storage, spec.druid().dataSource())) {
        claim(folder, spec);
        StreamRun run =
            new StreamRun(
                console,
                config,
                spec,
                state,
                folder,
                live == null ? null : (Overlord) live.catalog(),
                storage::locate);
        if (stream.reprocess == null) {
          run.execute(
              flink,
              new StreamRun.Wishes(stream.startOffsets, stream.untilLatest, stream.untilNow),
              waiter);
        } else {
          Reprocessing.of(console, spec, publisher, folder, stream.reprocess, run.drainedOffsets())
              .execute(flink, config, started, waiter);
        }
      }
    }
    return 0;
  }

  private static void claim(Location folder, JobSpec spec) {
    try {
      new TableFolder(folder).claimFor(spec.other() == null ? null : spec.other().type());
    } catch (IOException e) {
      throw DruidTables.cannotWrite(folder, e);
    }
  }

  private Intent intentOf(JobSpec spec, @Nullable LivePublisher live) {
    Intent intent = spec.intent();
    if (again && !intent.append()) {
      throw new UsageException(
          "--again is for a spec with appendToExisting; a replacing job can simply be run again");
    } else if (live == null && (intent.append() || !intent.dropIntervals().isEmpty())) {
      console.warn(
          (intent.append() ? "appendToExisting" : "dropExisting")
              + " takes effect with --overlord or ingot publish; until then the descriptors show a plain new version");
    } else if (live != null && live.catalog() instanceof Overlord && intent.version() != null) {
      console.warn("tuningConfig.version is not used, as the Overlord chooses versions");
    } else if (live != null && live.catalog() instanceof MetadataStore && intent.append()) {
      throw new UsageException(MetadataStore.NO_APPEND);
    }
    return intent.withAgain(again);
  }
}
