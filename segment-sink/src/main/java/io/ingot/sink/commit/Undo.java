package io.ingot.sink.commit;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.ingot.core.IngotException;
import io.ingot.core.UsageException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.druid.java.util.common.Intervals;
import org.jspecify.annotations.Nullable;

/**
 * Takes a run back, with one replacing commit for its table and one for each of its views. An undo
 * is a run like any other, with files of its own, so crashes, {@link Backlog} and {@link Cleaner}
 * need no rules for it, and a server that deletes the old files does it no harm.
 */
public record Undo(CommitProtocol protocol, String targetType, UndoPlan.Planner planner) {
  /** How often to plan again because a stream or an append has added a segment meanwhile. */
  private static final int MAX_PLANS = 10;

  /** The runs of a table and of its views are named one straight after another. */
  private static final Duration SAME_START = Duration.ofSeconds(1);

  /**
   * What became of one table's run.
   *
   * @param by the undo
   * @param earlier whether it had been undone before this call
   */
  public record Result(History.Run run, History.Run by, int kept, boolean earlier) {}

  private record Step(Undo undo, History history, History.Run run) {}

  /**
   * Undoes a run. Without a name it is the last one, unless that is an undo: a command that is
   * repeated after a crash must not take back a second run.
   */
  public List<Result> execute(@Nullable String name) throws IOException {
    History history = History.settled(protocol);
    History.Run run = name == null ? last(history) : history.named(name);
    List<Step> steps = new ArrayList<>(List.of(new Step(this, history, run)));
    steps.addAll(inOtherTables(history, run));
    // No table is changed unless all can be.
    for (Step step : steps.size() > 1 ? steps : List.<Step>of()) {
      if (step.history.undoneBy(step.run) == null) {
        step.undo.plan(step.history, step.run, History.newUndoOf(step.run));
      }
    }
    List<Result> results = new ArrayList<>();
    for (Step step : steps) {
      results.add(step.undo.commit(step.history, step.run));
    }
    return results;
  }

  private History.Run last(History history) {
    History.Run last = Iterables.getLast(history.runs(), null);
    for (LogEntry entry :
        protocol.publisher().isLive() ? List.<LogEntry>of() : history.unconfirmed()) {
      if (entry.start() != null
          && (last == null || entry.run().started().isAfter(last.id().started()))) {
        throw new UsageException(
            "only "
                + entry.start().target()
                + " can tell whether the last run has committed; name it with --overlord or --spec");
      }
    }
    if (last == null) {
      throw new IngotException(
          "no batch has committed in "
              + protocol.log().folder()
              + ", so there is nothing to undo; a stream's rows are corrected with --reprocess");
    }
    return Objects.requireNonNullElse(history.undoes(last), last);
  }

  /** The runs that the same command made in the tables beside this one, which are its views. */
  private List<Step> inOtherTables(History history, History.Run run) throws IOException {
    History.Run first = run;
    int undos = 0;
    for (; history.undoes(first) != null; undos++) {
      first = requireNonNull(history.undoes(first));
    }
    RunId id = first.id();
    // A rerun after a crash adds the views that an append has left out.
    boolean once = first.record().intent().landsOncePerJob() && undos == 0;
    List<Step> steps = new ArrayList<>();
    for (CommitLog log : CommitLog.under(protocol.log().folder().parent())) {
      if (log.folder().equals(protocol.log().folder()) || !hasJob(log, id)) {
        continue;
      }
      CommitProtocol other = new CommitProtocol(log, protocol.publisher(), protocol.timeout());
      History theirs = History.settled(other);
      Optional<History.Run> same =
          theirs.runs().stream()
              .filter(some -> some.id().job().equals(id.job()))
              .filter(some -> once || apart(some.id(), id).compareTo(SAME_START) <= 0)
              .min(Comparator.comparing(some -> apart(some.id(), id)));
      for (int level = 0; level < undos; level++) {
        same = same.flatMap(some -> latestUndoOf(theirs, some));
      }
      same.ifPresent(
          some -> steps.add(new Step(new Undo(other, targetType, planner), theirs, some)));
    }
    return steps;
  }

  private static boolean hasJob(CommitLog log, RunId run) throws IOException {
    List<String> jobs = new ArrayList<>();
    log.scan(
        log.runs(),
        SegmentPaths.TIME.print(run.started().minus(Cleaner.MARGIN).toEpochMilli()),
        entry -> jobs.add(entry.run().job()));
    return jobs.contains(run.job());
  }

  private static Duration apart(RunId left, RunId right) {
    return Duration.between(left.started(), right.started()).abs();
  }

  private static Optional<History.Run> latestUndoOf(History history, History.Run run) {
    return history.runs().stream()
        .filter(other -> run.equals(history.undoes(other)))
        .reduce((earlier, later) -> later);
  }

  private UndoPlan plan(History history, History.Run run, RunId own) throws IOException {
    String target = run.outcome().receipt().target();
    if (protocol.publisher().isLive() == target.equals(Publisher.STORAGE)) {
      throw new UsageException(
          "the run "
              + run.shortName()
              + (protocol.publisher().isLive()
                  ? " is in deep storage only; undo it without naming a server"
                  : " is published to " + target + "; name that with --overlord or --spec"));
    }
    Optional<History.Run> replacer = history.replacerOf(run);
    if (replacer.isPresent()) {
      throw new IngotException(
          "cannot undo the run "
              + run.shortName()
              + ", as the later run "
              + replacer.get().shortName()
              + " has replaced its intervals; undo that one first");
    }
    return planner.plan(protocol, history, run, own.key());
  }

  private Result commit(History before, History.Run run) throws IOException {
    History history = before;
    int kept = 0;
    for (int plans = 1; history.undoneBy(run) == null; plans++) {
      RunId own = History.newUndoOf(run);
      UndoPlan plan = plan(history, run, own);
      kept = plan.kept();
      BatchCommitter committer = new BatchCommitter(protocol, own, plan.intent(), List.of());
      committer.prepare(targetType);
      committer.start(RunStart.ofThisProcess(protocol.publisher().address()));
      try {
        // This skips the checks that protect a table from a mistaken job.
        committer.publish(
            protocol.log().read(own.name()),
            new CommitRecord(run.record().table(), plan.intent(), plan.files().make()));
      } catch (IngotException e) {
        if (plans == MAX_PLANS || !hasArrivals(plan.intent())) {
          throw e;
        }
      } finally {
        committer.end();
      }
      history = History.settled(protocol);
    }
    history.markUndone();
    return new Result(
        run, requireNonNull(history.undoneBy(run)), kept, before.undoneBy(run) != null);
  }

  private boolean hasArrivals(Intent intent) throws IOException {
    Intent.Basis basis = requireNonNull(intent.basis());
    Set<String> known = Set.copyOf(basis.files());
    return protocol.segments(basis.intervals().stream().map(Intervals::of).toList()).stream()
        .anyMatch(segment -> !known.contains(segment.file()));
  }
}
