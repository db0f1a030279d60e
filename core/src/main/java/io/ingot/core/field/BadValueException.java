package io.ingot.core.field;

import static java.util.Objects.requireNonNull;

/** Something in an input row cannot be used. The message says what; the parser adds where. */
public final class BadValueException extends Exception {
  private static final long serialVersionUID = 1L;

  public BadValueException(String reason) {
    // A job may tolerate millions of these, so they carry no stack trace.
    super(reason, null, false, false);
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
