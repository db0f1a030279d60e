package io.ingot.sink;

import io.ingot.core.IngotException;
import io.ingot.sink.retry.TransientException;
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

  /** The outermost cause whose message is written for users, if any. */
  public static Optional<Throwable> known(Throwable failure) {
    ClassLoader loader = Failures.class.getClassLoader();
    return ExceptionUtils.findSerializedThrowable(failure, IngotException.class, loader)
        .<Throwable>map(found -> found)
        .or(
            () ->
                ExceptionUtils.findSerializedThrowable(failure, TransientException.class, loader));
  }
}
