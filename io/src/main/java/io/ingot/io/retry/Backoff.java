package io.ingot.io.retry;

import io.ingot.core.IngotException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits longer after each transient failure, until a timeout. */
public final class Backoff {
  private static final Logger LOG = LoggerFactory.getLogger(Backoff.class);
  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final Duration DEFAULT_MAX_PAUSE = Duration.ofSeconds(15);

  private final Duration timeout;
  private final long maxPauseMillis;
  private final long start = System.nanoTime();
  private long pauseMillis = FIRST_PAUSE_MILLIS;

  /** A call that is safe to repeat. */
  @FunctionalInterface
  public interface Call<T> {
    T make() throws IOException;

    /** An action as a call, whose result means nothing. */
    static Call<?> of(Action action) {
      return () -> {
        action.run();
        return action;
      };
    }
  }

  /** Like a {@link Call}, with no result. */
  @FunctionalInterface
  public interface Action {
    void run() throws IOException;
  }

  public Backoff(Duration timeout) {
    this(timeout, DEFAULT_MAX_PAUSE);
  }

  public Backoff(Duration timeout, Duration maxPause) {
    this.timeout = timeout;
    this.maxPauseMillis = maxPause.toMillis();
  }

  /** Repeats a call for as long as it throws a {@link TransientException} and time is left. */
  public <T> T retry(String what, Call<T> call) throws IOException {
    while (true) {
      try {
        return call.make();
      } catch (TransientException e) {
        pause(what, e);
      }
    }
  }

  public void run(String what, Action action) throws IOException {
    retry(what, Call.of(action));
  }

  /** The time since the first attempt. */
  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  /** Waits before the next attempt. Once time is up, it fails with the last attempt's failure. */
  public void pause(String what, TransientException failure) throws InterruptedIOException {
    String reason = what + ": " + failure.getMessage();
    if (elapsed().compareTo(timeout) > 0) {
      throw new IngotException(reason + " (tried for " + timeout.toSeconds() + " s)", failure);
    }
    // The jitter keeps two jobs that fence each other from doing so for ever.
    long millis = ThreadLocalRandom.current().nextLong(pauseMillis / 2, pauseMillis + 1);
    LOG.warn("Retrying in {} ms: {}", millis, reason);
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
    pauseMillis = Math.min(pauseMillis * 2, maxPauseMillis);
  }

  /** Keeps the thread's interrupt, and returns an exception to throw for it. */
  public static InterruptedIOException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    InterruptedIOException interrupted = new InterruptedIOException("interrupted");
    interrupted.initCause(cause);
    return interrupted;
  }
}
