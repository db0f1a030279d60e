package io.ingot.sink.commit;

import io.ingot.core.IngotException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the appends that have committed some input files. */
public record AppendedFiles(CommitProtocol protocol) {
  /** Thrown if another run has appended only some of what a run would. */
  static final class ConflictException extends IngotException {
    private static final long serialVersionUID = 1L;

    ConflictException(String rival) {
      super(
          "the run "
              + rival
              + " has appended some of the same files; run the job again to append the rest");
    }
  }

  /** The commits that have stored rows of each file in the wanted time, oldest first. */
  public Map<String, List<Outcome>> commitsOf(InputFiles wanted) throws IOException {
    Map<String, List<Outcome>> commits = new HashMap<>();
    for (LogEntry entry : new RunIndex(protocol.log()).readersOf(wanted)) {
      // Deep storage holds whatever any server has taken.
      Optional<Outcome> landed =
          protocol.publisher().isLive() || entry.outcomes().isEmpty()
              ? protocol.ask(() -> protocol.find(List.of(entry), record -> true))
              : entry.outcomes().stream().findFirst();
      InputFiles read = landed.map(outcome -> outcome.record().intent().inputs()).orElse(null);
      if (read != null) {
        for (String file : read.stamps().keySet()) {
          commits.computeIfAbsent(file, first -> new ArrayList<>()).add(landed.orElseThrow());
        }
      }
    }
    commits.keySet().retainAll(wanted.stamps().keySet());
    return commits;
  }

  /** Finishes the appends that a crash has cut short in deep storage. */
  public void settleUnfinished() throws IOException {
    for (LogEntry entry :
        protocol.publisher().isLive()
            ? List.<LogEntry>of()
            : new RunIndex(protocol.log()).unfinished()) {
      if (!entry.mayBeRunning(null)) {
        protocol.find(List.of(entry), record -> record.intent().append()).ifPresent(this::settle);
      }
    }
  }

  /** Finishes a commit that a crash may have left without its receipt or its descriptors. */
  public Outcome settle(Outcome landed) {
    return new BatchCommitter(
            protocol, new RunId(landed.entry()), landed.record().intent(), List.of())
        .settle(landed);
  }
}
