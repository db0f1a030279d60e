package io.ingot.core;

/** A mistake in the spec or on the command line, found before any work starts. */
public final class UsageException extends IngotException {
  private static final long serialVersionUID = 1L;

  public UsageException(String message) {
    super(message);
  }
}
