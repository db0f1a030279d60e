package io.ingot.core;

/** A failure whose message is all that a user needs: it is shown without a stack trace. */
public class IngotException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public IngotException(String message) {
    super(message);
  }

  public IngotException(String message, Throwable cause) {
    super(message, cause);
  }
}
