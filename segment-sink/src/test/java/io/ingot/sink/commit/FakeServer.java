package io.ingot.sink.commit;

import io.ingot.io.retry.TransientException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A server that adds whatever it is sent, even twice, and fails once at a chosen step. */
public final class FakeServer implements Publisher {
  private static final long serialVersionUID = 1L;

  /** Where a commit can fail. */
  enum Step {
    BEGIN,
    FIND,
    BEFORE_LANDING,
    /** The request is held up, and arrives just before the next one does. */
    IN_FLIGHT,
    REPLY_LOST,
    AFTER_COMMIT
  }

  private final List<String> landed = new ArrayList<>();
  private Step failing;
  private boolean crashes;
  private int lease;
  private transient Runnable inFlight = () -> {};

  /** A crash ends the job, where any other failure may pass. */
  void failOnce(Step step, boolean crash) {
    failing = step;
    crashes = crash;
  }

  boolean hasFailed() {
    return failing == null;
  }

  /** The paths of the files that it has taken. */
  public List<String> landed() {
    inFlight.run();
    return landed;
  }

  private void reach(Step step) throws IOException {
    if (step == failing) {
      failing = null;
      if (crashes) {
        throw new IllegalStateException("killed");
      }
      throw new TransientException("no answer");
    }
  }

  @Override
  public String address() {
    return "http://server";
  }

  @Override
  public void fence(CommitLog log, String job) {
    lease++;
  }

  @Override
  public Optional<Receipt> find(CommitLog log, LogEntry entry, CommitRecord record)
      throws IOException {
    reach(Step.FIND);
    return landed.containsAll(record.paths())
        ? Optional.of(Receipt.of(address(), record, List.of(), 0))
        : Optional.empty();
  }

  @Override
  public Set<String> known(String table, Set<String> paths) {
    return paths.stream().filter(landed::contains).collect(Collectors.toSet());
  }

  @Override
  public Attempt begin(Request request) throws IOException {
    reach(Step.BEGIN);
    int own = ++lease;
    Runnable land =
        () -> {
          inFlight = () -> {};
          if (own == lease) {
            landed.addAll(request.record().paths());
          }
        };
    return () -> {
      inFlight.run();
      reach(Step.BEFORE_LANDING);
      inFlight = land;
      reach(Step.IN_FLIGHT);
      land.run();
      reach(Step.REPLY_LOST);
      return Receipt.of(address(), request.record(), List.of(), 0);
    };
  }

  @Override
  public void afterCommit(CommitLog log, Outcome outcome) throws IOException {
    reach(Step.AFTER_COMMIT);
  }
}
