package io.ingot.job.cli;

import io.ingot.core.UsageException;
import io.ingot.druid.publish.LivePublisher;
import io.ingot.job.IngotOptions;
import io.ingot.job.report.Console;
import io.ingot.job.run.Storage;
import io.ingot.job.spec.Destination;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.RunFolder;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments of the commands that work on earlier runs' output. */
final class FolderArguments {
  @Parameters(
      paramLabel = "DIR",
      description = "The output of earlier runs, or one datasource's folder in it.")
  String directory = "";

  @Option(
      names = "--spec",
      paramLabel = "FILE",
      order = 5,
      description =
          "A spec whose metadataUpdateSpec and jobProperties say how to reach the database and the storage.")
  @Nullable String spec;

  @Mixin DruidArguments druid = new DruidArguments();

  @Mixin ConfigArguments settings = new ConfigArguments();

  /** The datasources' folders that the arguments name, and the Druid, if any. */
  record Opened(
      Configuration config,
      Location root,
      List<Location> folders,
      @Nullable LivePublisher publisher) {}

  Opened open(Console console) throws IOException {
    Configuration config = settings.read(console);
    druid.applyTo(config);
    IngotOptions.validate(config);
    Destination destination =
        spec == null
            ? Destination.NONE
            : new Storage(console, config, Map.of())
                .readSpec(spec, config, warning -> {})
                .destination();
    Location root = new Storage(console, config, destination.jobProperties()).locate(directory);
    List<Location> folders = RunFolder.dataSourceFolders(root);
    if (folders.isEmpty()) {
      throw new UsageException(root + " holds no output of ingot run");
    }
    return new Opened(
        config, root, folders, DruidArguments.publisher(console, config, destination));
  }
}
