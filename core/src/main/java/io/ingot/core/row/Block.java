package io.ingot.core.row;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import java.util.Arrays;

/**
 * Binary {@link Rows}, one after another. Flink moves and stores these, never single rows.
 *
 * @param bytes the rows, followed by slack
 */
public record Block(byte[] bytes, int length) {
  public static final Block EMPTY = new Block(new byte[Bytes.SLACK], 0);

  public Block copy() {
    return new Block(Arrays.copyOf(bytes, length + Bytes.SLACK), length);
  }

  /** Lends the rows of a sink, until it is next written to. */
  public static Block of(ByteSink rows) {
    return new Block(rows.array(), rows.size());
  }
}
