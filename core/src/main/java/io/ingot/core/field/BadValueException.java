package io.ingot.core.field;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Something in an input row cannot be used. The message says what; the parser adds where. */
public final class BadValueException extends Exception {
  private static final long serialVersionUID = 1L;

  private final boolean ofSpec;

  public BadValueException(String reason) {
    this(reason, false);
  }

  private BadValueException(String reason, boolean ofSpec) {
    // A job may tolerate millions of these, so they carry no stack trace.
    super(reason, null, false, false);
    this.ofSpec = ofSpec;
  }

  /** A row that shows a mistake in the spec. It fails a batch, whatever the limit on bad rows. */
  public static BadValueException ofSpec(String reason) {
    return new BadValueException(reason, true);
  }

  public boolean isOfSpec() {
    return ofSpec;
  }

  public String reason() {
    return requireNonNull(getMessage());
  }

  /** The error to report for a row that has two: a mistake in the spec, or else the first. */
  public static @Nullable BadValueException graver(
      @Nullable BadValueException first, @Nullable BadValueException second) {
    return first == null || (second != null && second.ofSpec && !first.ofSpec) ? second : first;
  }
}
