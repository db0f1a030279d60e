package io.ingot.job.run;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.ingot.core.Messages;
import io.ingot.druid.overlord.LoadWaiter;
import io.ingot.druid.publish.Publisher;
import io.ingot.druid.record.Intent;
import io.ingot.job.BatchPlan;
import io.ingot.job.DruidTables;
import io.ingot.job.IngotJob;
import io.ingot.job.JobInput;
import io.ingot.job.JobOutput;
import io.ingot.job.operator.Books;
import io.ingot.job.report.Console;
import io.ingot.job.report.Progress;
import io.ingot.job.report.Published;
import io.ingot.job.report.Report;
import io.ingot.job.spec.JobSpec;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.RunFolder;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** One run of a batch spec: checks first, then the job, then the report. */
public record BatchRun(
    Console console,
    JobSpec spec,
    Intent intent,
    Publisher publisher,
    Location folder,
    Input input) {

  /**
   * What a batch reads.
   *
   * @param identity the same for a rerun, which is how that finds the run before it
   * @param size see {@link Progress}
   */
  public record Input(JobInput job, String identity, long size) {
    public static Input of(Inputs found) {
      return new Input(JobInput.files(found.parts()), found.identity(), found.bytes());
    }
  }

  /**
   * Returns once the segments are committed and the report is printed, or a detached job is
   * submitted.
   */
  public void execute(
      FlinkRunner flink, Configuration config, Instant started, @Nullable LoadWaiter waiter)
      throws Exception {
    if (spec.other() == null) {
      executeForDruid(flink, config, started, waiter);
      return;
    }
    RunFolder run = RunFolder.create(folder, spec.identity() + input.identity);
    OtherEnding ending = new OtherEnding(run, started);
    submit(flink, spec.other().batch(run, config, ending, console.onCluster()), List.of(run));
    if (!flink.isDetached()) {
      print(ending.report(), null);
    }
  }

  private void executeForDruid(
      FlinkRunner flink, Configuration config, Instant started, @Nullable LoadWaiter waiter)
      throws Exception {
    BatchPlan plan = BatchPlan.prepare(spec, intent, publisher, folder, input.identity);
    if (plan.isDone()) {
      console.warn(
          "the run "
              + plan.earlier().get(0).run().name()
              + " has already appended these files, so nothing is done; to append them once more, give --again");
      flink.executeNothing();
      print(
          new Report(
              Books.EMPTY,
              List.of(),
              folder,
              Published.of(publisher.address(), plan.earlier()),
              Map.of(),
              started),
          waiter);
      return;
    }
    BatchEnding ending =
        new BatchEnding(
            plan.runs(), publisher.address(), started, flink.isDetached() ? waiter : null);
    try (DruidTables tables = DruidTables.batch(plan, config, ending, console.onCluster())) {
      submit(flink, tables.output(), plan.runs());
      if (flink.isDetached()) {
        tables.handOver();
      } else {
        print(ending.report(), waiter);
      }
    }
  }

  private void submit(FlinkRunner flink, JobOutput output, List<? extends RunFolder> runs)
      throws Exception {
    try (Progress progress = new Progress(console, input.size)) {
      StreamExecutionEnvironment env = flink.environment(new Configuration());
      IngotJob.alone(env).add(spec.read(), input.job, output);
      flink.execute(env, "ingot " + spec.druid().dataSource(), progress::show);
    } finally {
      // A client that has lost its cluster cannot tell whether the job goes on.
      if (!console.onCluster()) {
        runs.forEach(this::markEnded);
      }
    }
    if (flink.isDetached()) {
      console
          .out()
          .println(
              JsonNodeFactory.instance
                  .objectNode()
                  .put("output", folder.toString())
                  .put("report", runs.get(0).report().toString()));
    }
  }

  private void print(Report report, @Nullable LoadWaiter waiter) throws IOException {
    report.published().await(waiter);
    report.print(console, spec.read().partitioning());
  }

  private void markEnded(RunFolder run) {
    try {
      if (run.readStart() != null) {
        run.markEnded();
      }
    } catch (IOException e) {
      console.warn(
          "cannot mark the run "
              + run.name()
              + " as ended, so ingot clean may need --older-than for it: "
              + Messages.cause(e));
    }
  }
}
