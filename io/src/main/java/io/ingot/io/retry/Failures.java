package io.ingot.io.retry;

import io.ingot.core.IngotException;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.SerializedThrowable;
import org.apache.flink.util.function.ThrowingRunnable;

/** Tells Flink which failures a restart may cure, and which it would only repeat. */
public final class Failures {
  /** Causes can form a loop. */
  private static final int MAX_CAUSES = 100;

  private Failures() {}

  /**
   * Runs a step of a task. A failure of Ingot's own or of a decoder ends the job for good, unless a
   * {@link TransientException} has caused it.
   */
  public static <E extends Exception> void guard(ThrowingRunnable<E> step) throws E {
    try {
      step.run();
    } catch (Exception e) {
      if ((e instanceof IngotException || e instanceof IOException) && !isTransient(e)) {
        throw new SuppressRestartsException(e);
      }
      throw e;
    }
  }

  public static RuntimeException forFlink(IngotException failure) {
    return isTransient(failure) ? failure : new SuppressRestartsException(failure);
  }

  public static boolean isTransient(Throwable failure) {
    return hasCause(failure, TransientException.class);
  }

  public static boolean hasCause(Throwable failure, Class<? extends Throwable> type) {
    return causes(failure)
        .anyMatch(
            cause ->
                type.isInstance(cause)
                    || (cause instanceof SerializedThrowable sent
                        && sent.getOriginalErrorClassName().equals(type.getName())));
  }

  /** The outermost cause whose message is written for users, if any. */
  public static Optional<Throwable> known(Throwable failure) {
    return causes(failure)
        .filter(cause -> cause instanceof IngotException || cause instanceof TransientException)
        .findFirst();
  }

  /**
   * A failure and its causes. One that Flink has sent from a task is deserialized, if its classes
   * are here.
   */
  private static Stream<Throwable> causes(Throwable failure) {
    ClassLoader loader = Failures.class.getClassLoader();
    return Stream.iterate(
            SerializedThrowable.get(failure, loader),
            Objects::nonNull,
            outer -> SerializedThrowable.get(outer.getCause(), loader))
        .limit(MAX_CAUSES);
  }
}
