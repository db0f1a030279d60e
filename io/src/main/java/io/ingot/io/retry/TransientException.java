package io.ingot.io.retry;

import java.io.IOException;

/**
 * A failure that the same call may get past later, such as a broken connection or a busy server.
 * Only code that talks to storage or to a server throws it. Every other failure is lasting, and is
 * never retried. A layer above keeps the verdict by keeping this exception among its causes.
 */
public final class TransientException extends IOException {
  private static final long serialVersionUID = 1L;

  public TransientException(String message) {
    super(message);
  }

  public TransientException(String message, Throwable cause) {
    super(message, cause);
  }
}
