package io.ingot.core.audit;

/**
 * A bad row.
 *
 * @param kept whether it was stored all the same, with null for the bad value
 * @param row its text, shortened if it is very long
 */
public record Reject(String file, long line, String reason, boolean kept, String row) {

  public String describe() {
    return file + ", line " + line + ": " + reason;
  }
}
