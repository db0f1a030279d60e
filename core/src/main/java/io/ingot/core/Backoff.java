package io.ingot.core;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Waits longer after each failure, until a deadline. */
public final class Backoff {
  private static final long FIRST_MILLIS = 100;

  private final Duration patience;
  private final long longestMillis;
  private final long start = System.nanoTime();
  private long millis = FIRST_MILLIS;

  /** Something that throws an IOException where a later try may do better. */
  @FunctionalInterface
  public interface Attempt<T> {
    T make() throws IOException;
  }

  public Backoff(Duration patience, Duration longestPause) {
    this.patience = patience;
    this.longestMillis = longestPause.toMillis();
  }

  /** Tries until an attempt works or time is up. */
  public <T> T retry(String what, Attempt<T> attempt) throws InterruptedIOException {
    while (true) {
      try {
        return attempt.make();
      } catch (IOException e) {
        pause(what + ": " + e.getMessage());
      }
    }
  }

  /** Waits before the next try. When time is up it fails, with the reason for waiting. */
  public void pause(String reason) throws InterruptedIOException {
    if (Duration.ofNanos(System.nanoTime() - start).compareTo(patience) > 0) {
      // The cause tells a stream that a later try may do better.
      throw new IngotException(
          reason + " (tried for " + patience.toSeconds() + " s)", new IOException(reason));
    }
    try {
      // Chance keeps two runs that end each other's leases from doing so for ever.
      Thread.sleep(ThreadLocalRandom.current().nextLong(millis / 2, millis + 1));
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
    millis = Math.min(millis * 2, longestMillis);
  }

  public static InterruptedIOException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    InterruptedIOException interrupted = new InterruptedIOException("interrupted");
    interrupted.initCause(cause);
    return interrupted;
  }
}
