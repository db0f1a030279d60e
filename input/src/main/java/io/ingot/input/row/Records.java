package io.ingot.input.row;

import java.io.Closeable;
import java.io.IOException;

/**
 * Reads one kind of input, such as pieces of files or Kafka's records, into a {@link RowReader}.
 */
public interface Records<T> extends Closeable {
  RowReader rows();

  void read(T input);

  @Override
  default void close() throws IOException {}
}
