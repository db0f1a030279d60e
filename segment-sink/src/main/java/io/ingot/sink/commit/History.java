package io.ingot.sink.commit;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.TreeRangeMap;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The runs of a table whose commits have landed, in the order in which they started. An undo is a
 * run whose job is named after the run that it takes back, so the log needs nothing else to link
 * the two.
 */
public final class History {
  private static final int SHORT_NAME = 8;

  private final CommitLog log;
  private final List<Run> runs = new ArrayList<>();
  private final List<LogEntry> unconfirmed = new ArrayList<>();
  private final Map<String, Run> byJobOfUndo = new HashMap<>();
  private final Map<String, Run> undoneBy = new HashMap<>();

  /**
   * A run that has committed.
   *
   * @param outcome its latest, which is the server's if it was published after it was written
   */
  public record Run(RunId id, Outcome outcome) {
    /** What a user types to name the run. */
    public String shortName() {
      return id.key().substring(0, SHORT_NAME);
    }

    public CommitRecord record() {
      return outcome.record();
    }

    public boolean appends() {
      return record().intent().append();
    }
  }

  private History(CommitLog log, List<LogEntry> entries, List<Outcome> found) {
    this.log = log;
    for (LogEntry entry : entries) {
      List<Outcome> outcomes = new ArrayList<>(entry.outcomes());
      found.stream().filter(some -> some.entry().equals(entry.name())).forEach(outcomes::add);
      if (!outcomes.isEmpty()) {
        Run run = new Run(entry.run(), Iterables.getLast(outcomes));
        runs.add(run);
        // An undo has fenced its earlier attempts, and found that none of them had landed.
        if (undoes(run) != null) {
          unconfirmed.removeIf(attempt -> attempt.run().job().equals(run.id.job()));
        }
        byJobOfUndo.put(newUndoOf(run).job(), run);
      } else if (!entry.records().isEmpty() && !entry.abandoned()) {
        unconfirmed.add(entry);
      }
    }
    for (Run run : Lists.reverse(runs)) {
      Run undone = undoes(run);
      if (undone != null && undoneBy(run) == null) {
        undoneBy.put(undone.id.name(), run);
      }
    }
  }

  /** Reads the log, and asks the target about commits without a receipt. It changes nothing. */
  public static History read(CommitProtocol protocol) throws IOException {
    return read(protocol, false);
  }

  /** Like {@link #read}, but also finishes each commit that has landed and was then cut short. */
  static History settled(CommitProtocol protocol) throws IOException {
    return read(protocol, true);
  }

  private static History read(CommitProtocol protocol, boolean settle) throws IOException {
    List<LogEntry> entries = protocol.log().readRuns();
    History known = new History(protocol.log(), entries, List.of());
    List<LogEntry> open = new ArrayList<>(known.unconfirmed);
    open.removeIf(entry -> entry.commitsInStorage() == protocol.publisher().isLive());
    if (settle && !protocol.publisher().isLive()) {
      open.addAll(new RunIndex(protocol.log()).unfinished());
    }
    List<Outcome> found = new ArrayList<>();
    for (LogEntry entry : open) {
      if (settle && known.byJobOfUndo.containsKey(entry.run().job())) {
        protocol.fence(entry.run().job());
      }
      Optional<Outcome> landed = protocol.ask(() -> protocol.find(List.of(entry), any -> true));
      if (settle && landed.isPresent()) {
        found.add(protocol.settle(landed.get()));
        new RunIndex(protocol.log()).finish(entry.run());
      } else {
        landed.ifPresent(found::add);
      }
    }
    return new History(protocol.log(), entries, found);
  }

  static RunId newUndoOf(Run run) {
    return RunId.create("undo " + run.id.name());
  }

  public CommitLog log() {
    return log;
  }

  /** Oldest first. */
  public List<Run> runs() {
    return List.copyOf(runs);
  }

  /** The runs that have recorded a commit, of which the log cannot say whether it has landed. */
  public List<LogEntry> unconfirmed() {
    return List.copyOf(unconfirmed);
  }

  /** The run that a run takes back, or null if it is no undo. */
  public @Nullable Run undoes(Run run) {
    return byJobOfUndo.get(run.id.job());
  }

  /** The undo that has taken a run back and is still in force, if there is one. */
  public @Nullable Run undoneBy(Run run) {
    return undoneBy.get(run.id.name());
  }

  /** For each run's full name, the short names of the runs that it hid, wholly or in part. */
  public Map<String, List<String>> replacedRuns() {
    Map<String, List<String>> replaced = new HashMap<>();
    RangeMap<Long, List<String>> shown = TreeRangeMap.create();
    for (Run run : runs) {
      Set<String> hidden = new LinkedHashSet<>();
      for (Range<Long> time : Spans.of(run.record().intervals()).asRanges()) {
        if (!run.appends()) {
          shown.subRangeMap(time).asMapOfRanges().values().forEach(hidden::addAll);
          shown.remove(time);
        }
        shown.merge(
            time,
            List.of(run.shortName()),
            (old, added) -> ImmutableList.copyOf(Iterables.concat(old, added)));
      }
      replaced.put(run.id.name(), List.copyOf(hidden));
    }
    return replaced;
  }

  /** The run with a full or a short name. */
  public Run named(String name) {
    List<Run> found =
        runs.stream().filter(run -> Set.of(run.id.name(), run.shortName()).contains(name)).toList();
    if (found.size() != 1) {
      throw new UsageException(
          log.folder()
              + " has "
              + (found.isEmpty() ? "no" : "more than one")
              + " committed run named "
              + Messages.quote(name)
              + "; ingot history lists the runs");
    }
    return found.get(0);
  }

  /** The first later run that has replaced some of a run's time and is still in force. */
  Optional<Run> replacerOf(Run run) {
    return runs.stream()
        .dropWhile(other -> !other.id.equals(run.id))
        .skip(1)
        .filter(later -> !later.appends() && undoes(later) == null && undoneBy(later) == null)
        .filter(later -> Spans.overlap(later.record().intervals(), run.record().intervals()))
        .findFirst();
  }

  /** Brings the index's marks of undone runs into line with the log. It is safe to repeat. */
  void markUndone() throws IOException {
    Location marks = log.runs().child("index").child("undone");
    Set<String> marked = new HashSet<>(log.unfolded(marks));
    for (String name : undoneBy.keySet()) {
      if (!marked.remove(name)) {
        marks.child(name).replace(new byte[0]);
      }
    }
    for (String name : marked) {
      marks.child(name).delete();
    }
  }
}
