package io.ingot.sink.commit;

/**
 * A commit that has landed.
 *
 * @param entry the name of the log entry whose files landed
 * @param earlier whether it had landed before the call that found it
 */
public record Outcome(String entry, CommitRecord record, Receipt receipt, boolean earlier) {}
