package io.ingot.core.row;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import java.util.Arrays;

/**
 * Binary {@link Rows}, one after another. Flink moves and stores these, never single rows.
 *
 * @param bytes the rows, followed by slack
 * @param lent whether the bytes will be overwritten once the block has been handed on
 */
public record Block(byte[] bytes, int length, boolean lent) {

  public Block(byte[] bytes, int length) {
    this(bytes, length, false);
  }

  /** Lends the rows of a sink, until it is next written to. */
  public static Block of(ByteSink rows) {
    return new Block(rows.array(), rows.size(), true);
  }

  /** The same rows in a block that may be kept. */
  public Block kept() {
    return lent ? new Block(Arrays.copyOf(bytes, length + Bytes.SLACK), length) : this;
  }
}
