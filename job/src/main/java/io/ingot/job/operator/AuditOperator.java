package io.ingot.job.operator;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.audit.InputCheck;
import io.ingot.core.audit.InputStats;
import io.ingot.core.audit.ParserNote;
import io.ingot.core.audit.Reject;
import io.ingot.core.partition.WindowSummary;
import io.ingot.input.row.RowSpec;
import io.ingot.io.retry.Failures;
import io.ingot.io.storage.Location;
import io.ingot.state.TallyCodec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the parsers' counts, writes their rejects, and hands their summaries to the planner. At
 * the end of the input it stops a job that must not commit. It runs at parallelism 1.
 */
public final class AuditOperator extends AbstractStreamOperator<WindowSummary>
    implements OneInputStreamOperator<ParserNote, WindowSummary> {
  /** The accumulator that lists the warnings so far. */
  public static final String WARNINGS = "ingot.warnings";

  /** With an outcome's name, the accumulator that counts its rows, restored ones included. */
  private static final String ROWS = "ingot.rows.";

  private static final long serialVersionUID = 1L;

  private final RowSpec spec;
  private final AuditFiles files;
  private transient ListState<InputStats> savedStats;
  private transient ListState<String> rejectsFiles;
  private transient InputStats stats;
  private transient long summarized;
  private transient ListAccumulator<String> warnings;
  private transient @Nullable RejectsFile rejects;
  private transient InputCheck check;
  private transient boolean hasRejects;

  public AuditOperator(RowSpec spec, AuditFiles files) {
    this.spec = spec;
    this.files = files;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    savedStats =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("tally", new TallyCodec().typeInfo()));
    rejectsFiles =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("rejects-files", Types.STRING));
    warnings = new ListAccumulator<>();
    getRuntimeContext().addAccumulator(WARNINGS, warnings);
    check = new InputCheck(spec.badRows());
    stats = new InputStats();
    savedStats.get().forEach(stats::add);
    accumulate(stats);
    // Parsers send both before each barrier, so at a checkpoint the two agree.
    summarized = stats.stored();
  }

  @Override
  public void processElement(StreamRecord<ParserNote> record) {
    if (record.getValue() instanceof ParserNote.OfSummary note) {
      summarized += note.summary().events();
      output.collect(new StreamRecord<>(note.summary()));
    } else if (record.getValue() instanceof ParserNote.OfStats note) {
      note.stats().warnings().stream()
          .filter(warning -> !stats.warnings().contains(warning))
          .forEach(warnings::add);
      stats.add(note.stats());
      accumulate(note.stats());
      Failures.guard(() -> check.checkCount(stats));
    } else {
      reject(((ParserNote.OfReject) record.getValue()).reject());
    }
  }

  private void accumulate(InputStats more) {
    for (InputStats.Outcome outcome : InputStats.Outcome.values()) {
      getRuntimeContext().getLongCounter(ROWS + outcome).add(more.count(outcome));
    }
  }

  /** What a job's accumulators say of its rows, for one that has not reached its input's end. */
  public static RowCounters countersSoFar(Map<String, Object> accumulators) {
    InputStats soFar = new InputStats();
    for (InputStats.Outcome outcome : InputStats.Outcome.values()) {
      soFar.add(outcome, accumulators.get(ROWS + outcome) instanceof Long rows ? rows : 0);
    }
    return RowCounters.of(soFar, List.of());
  }

  private void reject(Reject reject) {
    check.add(reject);
    if (!hasRejects) {
      hasRejects = true;
      warnings.add(
          "bad rows go to "
              + files.rejectsFolder().child(files.rejectsPrefix() + "*")
              + ". The first: "
              + reject.describe());
    }
    try {
      if (rejects == null) {
        rejects = new RejectsFile(files.newRejectsFile());
      }
      rejects.add(reject);
    } catch (IOException e) {
      throw new IngotException(
          "cannot write the rejects file in " + files.rejectsFolder() + ": " + Messages.cause(e),
          e);
    }
  }

  private void finishRejects() throws Exception {
    if (rejects != null) {
      Location finished = rejects.finish();
      if (!files.ofStream()) {
        rejectsFiles.add(finished.toString());
      }
      rejects = null;
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    finishRejects();
    InputStats copy = new InputStats();
    copy.add(stats);
    savedStats.update(List.of(copy));
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    if (watermark.equals(Watermark.MAX_WATERMARK)) {
      Failures.guard(this::checkAtEnd);
    }
    super.processWatermark(watermark);
  }

  private void checkAtEnd() throws Exception {
    if (stats.read()
            != stats.stored() + stats.thrownAway() + stats.count(InputStats.Outcome.UNPARSEABLE)
        || summarized != stats.stored()) {
      throw new IllegalStateException(
          "the row counts do not add up: "
              + stats.read()
              + " rows read, "
              + stats.stored()
              + " stored, "
              + summarized
              + " planned");
    }
    if (!files.ofStream()) {
      check.checkBatch(stats, spec.bucketing(), files.empties());
    }
    finishRejects();
    List<String> finished = new ArrayList<>();
    rejectsFiles.get().forEach(finished::add);
    try {
      if (files.counters() != null) {
        RowCounters.of(stats, finished).writeTo(files.counters());
      }
    } catch (IOException e) {
      throw new IngotException("cannot write " + files.counters() + ": " + Messages.cause(e), e);
    }
  }

  @Override
  public void close() throws Exception {
    if (rejects != null) {
      rejects.discard();
    }
    super.close();
  }
}
