package io.ingot.core.audit;

import io.ingot.core.Messages;

/**
 * A bad row.
 *
 * @param source a file, or a Kafka topic
 * @param partition {@link #IN_FILE} for text, and {@link #IN_TABLE} for numbered rows
 * @param place the line or the row, or the offset in a partition
 * @param kept whether it was stored all the same, with null for the bad value
 * @param row its text, shortened if it is very long
 */
public record Reject(
    String source, int partition, long place, String reason, boolean kept, String row) {
  public static final int IN_FILE = -1;
  public static final int IN_TABLE = -2;

  public String describe() {
    return source
        + (partition == IN_FILE
            ? ", line "
            : partition == IN_TABLE ? ", row " : ", partition " + partition + ", offset ")
        + place
        + ": "
        + reason;
  }

  public String describeWithRow() {
    return describe() + "\n  the row: " + Messages.quote(row);
  }
}
