package io.ingot.sink;

import io.ingot.core.IngotException;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.ThrowingRunnable;

/** Tells the failures that a restart may cure from those that it would only repeat. */
public final class Failures {
  private Failures() {}

  /**
   * Runs a step of a task. What is wrong with the input, the spec or the state fails the job for
   * good.
   */
  public static <E extends Exception> void guard(ThrowingRunnable<E> step) throws E {
    try {
      step.run();
    } catch (IngotException e) {
      throw forFlink(e);
    }
  }

  /** Trouble with storage or the network has an IOException among its causes. */
  public static RuntimeException forFlink(IngotException failure) {
    return ExceptionUtils.findThrowable(failure, IOException.class).isPresent()
        ? failure
        : new SuppressRestartsException(failure);
  }

  /** The cause that has a message for users, if any. */
  public static Optional<IngotException> known(Throwable failure) {
    return ExceptionUtils.findSerializedThrowable(
        failure, IngotException.class, Failures.class.getClassLoader());
  }
}
