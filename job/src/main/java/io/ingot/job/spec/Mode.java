package io.ingot.job.spec;

/** Whether a job is a batch or a stream, and what it reads. */
public sealed interface Mode permits BatchInput, StreamSpec, Mode.LibraryStream {
  /** Whether the job commits many times, and only adds. */
  default boolean streams() {
    return !(this instanceof BatchInput);
  }

  /** A stream whose records come from the caller's own job. */
  record LibraryStream() implements Mode {}
}
