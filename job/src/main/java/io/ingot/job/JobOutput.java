package io.ingot.job;

import io.ingot.job.operator.AuditFiles;
import io.ingot.job.plan.IngestPlan;
import io.ingot.job.plan.View;
import io.ingot.sink.JobStep;
import io.ingot.sink.Table;
import io.ingot.sink.commit.TableCommitter;
import io.ingot.sink.dictionary.DictionaryLock;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a job's rows go.
 *
 * @param tables the base, then one for each view
 * @param dictionaries one for each that the schema names, in its order
 * @param atStart runs as the job starts, before any row is committed; null if the client has done
 *     that work
 * @param atEnd runs after the job's last commit
 */
public record JobOutput(
    List<Table> tables,
    List<View> views,
    List<DictionaryLock> dictionaries,
    AuditFiles audit,
    @Nullable JobStep atStart,
    JobStep atEnd) {
  public JobOutput startingWith(JobStep step) {
    return new JobOutput(tables, views, dictionaries, audit, step, atEnd);
  }

  public JobOutput endingWith(JobStep step) {
    return new JobOutput(tables, views, dictionaries, audit, atStart, step);
  }

  static JobOutput of(
      IngestPlan spec,
      List<? extends TableCommitter> committers,
      Dictionaries dictionaries,
      AuditFiles audit) {
    List<Table> tables = new ArrayList<>();
    for (IngestPlan.PlannedTable table : spec.tables()) {
      tables.add(new Table(table.spec().schema(), table.target(), committers.get(tables.size())));
    }
    return new JobOutput(tables, spec.views(), dictionaries.locks(), audit, null, JobStep.NONE);
  }
}
