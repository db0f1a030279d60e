package io.ingot.core.aggregate;

import io.ingot.core.IngotException;

/** A sum that does not fit its column. */
public final class OverflowException extends IngotException {
  private static final long serialVersionUID = 1L;

  OverflowException(String message) {
    super(message);
  }
}
