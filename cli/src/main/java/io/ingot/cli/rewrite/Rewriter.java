package io.ingot.cli.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.ingot.cli.report.Console;
import io.ingot.cli.report.RewriteReport;
import io.ingot.cli.run.BatchRun;
import io.ingot.cli.run.Inputs;
import io.ingot.cli.run.RunContext;
import io.ingot.core.DruidJson;
import io.ingot.core.IngotException;
import io.ingot.core.UsageException;
import io.ingot.io.retry.Backoff;
import io.ingot.io.retry.Failures;
import io.ingot.job.plan.BatchInput;
import io.ingot.job.plan.Compaction;
import io.ingot.job.plan.IngestPlan;
import io.ingot.sink.commit.Receipt;
import io.ingot.sink.commit.Spans;
import io.ingot.sink.commit.StoredSegment;
import io.ingot.spec.SpecContext;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs the batches that write segments anew, and starts over if rows arrive beneath one. */
public final class Rewriter {
  private static final int MAX_ATTEMPTS = 5;

  /** An append that has refused the commit needs a moment to become visible. */
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final Datasource table;
  private final Compaction task;
  private final RunContext run;
  private final SpecContext context;
  private final List<Receipt> receipts = new ArrayList<>();
  private final RangeSet<Long> done = TreeRangeSet.create();
  private final RewriteReport report;

  public Rewriter(Datasource table, Compaction task, RunContext run) {
    if (run.flink().isDetached()) {
      throw new UsageException("segments are written anew only by a command that is attached");
    }
    this.table = table;
    this.task = task;
    this.run = run;
    Set<String> warned = new HashSet<>();
    context =
        SpecContext.of(
            run.config(),
            table.storage()::locate,
            warning -> {
              if (warned.add(warning)) {
                run.console().warn(warning);
              }
            });
    report = new RewriteReport(table.folder(), table.protocol().publisher().address());
  }

  /** Merges the task's segments. */
  public RewriteReport compact() throws Exception {
    table.finishCommits();
    List<String> visible =
        table.visible(task.ids().isEmpty() ? List.of() : task.intervals()).stream()
            .map(StoredSegment::id)
            .toList();
    for (String id : task.ids()) {
      if (!visible.contains(id)) {
        throw new IngotException(
            "the task lists the segment "
                + id
                + ", which is not visible; give an interval, or bring the list up to date");
      }
    }
    return rewrite(() -> Rewrite.bucketsOf(table, task), null);
  }

  /**
   * Returns once the new segments are committed and, if the command waits, served.
   *
   * @param wanted finds the buckets as they are at that moment
   * @param filter Druid's JSON for the rows that stay, or null for all
   */
  RewriteReport rewrite(Backoff.Call<List<Bucket>> wanted, @Nullable String filter)
      throws Exception {
    for (int attempt = 1; !attempt(wanted, filter, attempt == MAX_ATTEMPTS); attempt++) {
      run.console().warn("the segments have changed since they were read, so they are read again");
    }
    for (Receipt receipt : receipts) {
      run.waiter().await(receipt, run.console()::warn);
    }
    if (receipts.isEmpty()) {
      run.flink().executeNothing();
    }
    return report;
  }

  SpecContext context() {
    return context;
  }

  /** False if a batch has failed whose segments are no longer those that it was planned for. */
  private boolean attempt(Backoff.Call<List<Bucket>> wanted, @Nullable String filter, boolean last)
      throws Exception {
    List<Rewrite> rewrites =
        Rewrite.group(
            table,
            wanted.make().stream()
                .filter(bucket -> !done.encloses(Spans.range(bucket.interval())))
                .toList());
    // All are planned first, so that none lands if one is refused.
    List<IngestPlan> plans =
        rewrites.stream().map(rewrite -> rewrite.plan(table, task, filter, context)).toList();
    for (int i = 0; i < plans.size(); i++) {
      Rewrite rewrite = rewrites.get(i);
      try {
        report.add(rewrite.intervals(), rewrite.ids(), execute(plans.get(i)));
        done.addAll(Spans.of(rewrite.intervals()));
      } catch (Exception e) {
        if (last || Failures.known(e).isEmpty() || !hasChanged(rewrite, e)) {
          throw e;
        }
        return false;
      }
    }
    return true;
  }

  private boolean hasChanged(Rewrite rewrite, Exception failure) throws InterruptedException {
    Thread.sleep(PAUSE.toMillis());
    try {
      List<String> now =
          table.visible(rewrite.intervals()).stream().map(StoredSegment::id).toList();
      return !Set.copyOf(now).equals(Set.copyOf(rewrite.ids()));
    } catch (IOException | IngotException e) {
      failure.addSuppressed(e);
      return false;
    }
  }

  /** Runs one batch, and returns its report. */
  private JsonNode execute(IngestPlan plan) throws Exception {
    Console console = run.console();
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    Inputs inputs =
        Inputs.find(console::warn, table.storage(), plan, (BatchInput) plan.mode(), table.folder());
    BatchRun.of(plan, inputs)
        .execute(
            new RunContext(
                console.printingJsonTo(printed),
                run.config(),
                run.flink(),
                table.folder(),
                (receipt, warnings) -> receipts.add(receipt),
                run.started()));
    return DruidJson.read(printed.toString(UTF_8), JsonNode.class);
  }
}
