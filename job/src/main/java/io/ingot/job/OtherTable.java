package io.ingot.job;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.job.operator.AuditFiles;
import io.ingot.sink.Ending;
import io.ingot.sink.Target;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.RunFolder;
import io.ingot.sink.storage.RunStart;
import io.ingot.sink.storage.SegmentPaths;
import io.ingot.sink.table.LoggedTarget;
import io.ingot.sink.table.TableWriter;
import java.io.IOException;
import java.util.List;
import org.apache.flink.configuration.Configuration;

/** A spec's {@code target}, where that is not Druid. */
public record OtherTable(String type, TableWriter writer, JsonNode block) {
  public JobOutput batch(RunFolder run, Configuration config, Ending ending, boolean onCluster) {
    try {

      run.start(RunStart.of(writer.address(), onCluster));
    } catch (IOException e) {
      throw DruidTables.cannotWrite(run.folder(), e);
    }
    return output(
        new LoggedTarget(
            writer, run.folder(), run, null, config.get(IngotOptions.COMMIT_TIMEOUT), ending),
        new AuditFiles(run.books(), run.folder(), run.rejectsPrefix(), false));
  }

  public JobOutput stream(
      Location folder, Configuration config, LoggedTarget.OfStream stream, Location books) {
    return output(
        new LoggedTarget(
            writer, folder, null, stream, config.get(IngotOptions.COMMIT_TIMEOUT), () -> {}),
        new AuditFiles(books, folder, SegmentPaths.rejectsPrefix(stream.key()), true));
  }

  private static JobOutput output(Target target, AuditFiles audit) {
    return new JobOutput(List.of(target), List.of(), List.of(), audit);
  }

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return type;
  }
}
