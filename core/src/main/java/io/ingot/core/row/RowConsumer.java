package io.ingot.core.row;

/** Takes binary rows. The bytes are only lent for the call. */
@FunctionalInterface
public interface RowConsumer {
  /**
   * Takes one row.
   *
   * @param tag a small number that says where the row belongs, such as its window
   */
  void accept(int tag, byte[] bytes, int row);
}
