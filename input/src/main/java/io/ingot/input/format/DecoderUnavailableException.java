package io.ingot.input.format;

import io.ingot.core.IngotException;

/**
 * A parser cannot reach what it needs, such as a schema registry. That fails the job, as it is no
 * fault of the record. The failure is transient if its cause is.
 */
public final class DecoderUnavailableException extends IngotException {
  private static final long serialVersionUID = 1L;

  public DecoderUnavailableException(String message, Exception cause) {
    super(message, cause);
  }
}
