package io.ingot.job;

import io.ingot.druid.DruidSettings;
import io.ingot.druid.publish.Publisher;
import io.ingot.druid.record.Intent;
import io.ingot.druid.record.Run;
import io.ingot.job.spec.JobSpec;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.RunFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A batch's runs: the base's, then one for each view, each in its own datasource's folder. A rerun
 * after a crash between their commits finds those that have landed, and adds the rest.
 *
 * @param earlier the commits by which earlier runs have already appended these rows
 */
public record BatchPlan(
    JobSpec spec,
    Publisher publisher,
    List<Run> runs,
    List<Intent> intents,
    List<Publisher.Outcome> earlier) {
  /**
   * Checks the target, and settles what earlier runs of the job left. The input's identity is the
   * same for a rerun.
   */
  public static BatchPlan prepare(
      JobSpec spec, Intent intent, Publisher publisher, Location folder, String inputIdentity) {
    BatchPlan plan =
        new BatchPlan(spec, publisher, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (DruidSettings table : spec.tables()) {
      Run run =
          new Run(
              RunFolder.create(
                  folder.parent().child(table.dataSource()), spec.identity() + inputIdentity));
      Intent own =
          plan.runs.isEmpty() ? intent : intent.forView(table.bucketing().segmentGranularity());
      try {
        Optional.ofNullable(publisher.prepare(run, table.dataSource(), own))
            .ifPresent(plan.earlier::add);
      } catch (IOException e) {
        throw DruidTables.cannotWrite(run.folder(), e);
      }
      plan.runs.add(run);
      plan.intents.add(own);
    }
    return plan;
  }

  public boolean isDone() {
    return earlier.size() == runs.size();
  }
}
