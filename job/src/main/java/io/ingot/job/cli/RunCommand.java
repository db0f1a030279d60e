package io.ingot.job.cli;

import io.ingot.druid.DruidTarget;
import io.ingot.druid.publish.DeepStoragePublisher;
import io.ingot.job.IngotJob;
import io.ingot.job.IngotOptions;
import io.ingot.job.UsageException;
import io.ingot.job.operator.AuditOperator;
import io.ingot.job.source.InputLister;
import io.ingot.job.spec.JobSpec;
import io.ingot.job.spec.SpecReader;
import io.ingot.sink.SegmentSink;
import io.ingot.sink.Target;
import io.ingot.sink.storage.Location;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code ingot run}. */
@Command(
    name = "run",
    sortOptions = false,
    header = "Run a spec and write its segments.",
    description = {
      "",
      "SPEC is a Druid index_hadoop spec, unchanged. Relative paths in it start at the working directory.",
      "",
      "Each segment becomes an index.zip under OUTPUT/DATASOURCE/. When all are written, a descriptor.json appears beside each; a job that fails leaves none.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  ingot run spec.json --output segments",
      "  INGOT_JAVA_OPTS=-Xmx8g ingot run spec.json --parallelism 4 > report.json",
      "",
      "A bad row stops the job and is named by file and line. To set such rows aside and go on, put \"ignoreInvalidRows\": true in the spec's tuningConfig.",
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
      description = "Where segments go (deep storage). Overrides the spec's segmentOutputPath.")
  @Nullable String output;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      order = 10,
      description = "How many tasks work at once. Default: one for each core.")
  @Nullable Integer parallelism;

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
    IngotOptions.validate(config);
    try (EmbeddedFlink flink = EmbeddedFlink.start(config, console.errIsTerminal())) {
      JobSpec spec = SpecReader.read(console.locate(specFile), console::warn);
      String root = config.getOptional(IngotOptions.OUTPUT).orElse(spec.output());
      if (root == null) {
        throw new UsageException(
            "say where the segments go, with --output DIR or the spec's ioConfig.segmentOutputPath");
      }
      Location folder = console.locate(root).child(spec.druid().dataSource());
      List<Location.Entry> files =
          new InputLister(console::locate, folder, console::warn).list(spec.inputs());
      String run = UUID.randomUUID().toString();
      String version =
          Objects.requireNonNullElse(
              spec.version(), DateTimes.utc(started.toEpochMilli()).toString());
      Target target =
          new DruidTarget(spec.druid(), folder, new DeepStoragePublisher(folder, run, version));

      StreamExecutionEnvironment env = flink.environment();
      IngotJob.build(env, spec.read(), files, target, folder, run);
      JobExecutionResult result;
      try (Progress progress = new Progress(console, files)) {
        result = flink.execute(env, "ingot " + spec.druid().dataSource(), progress::show);
      }
      new Report(
              AuditOperator.tally(result),
              SegmentSink.committed(result),
              AuditOperator.rejectsFiles(result),
              folder,
              Duration.between(started, Instant.now()))
          .print(console, spec.read().partitioning());
    }
    return 0;
  }
}
