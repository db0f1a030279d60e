package io.ingot.input.row;

import java.io.IOException;
import java.util.function.Supplier;
import org.apache.flink.util.IOUtils;

/**
 * Reads a stream's records, and goes on with a new reader whenever discovery has filled the last.
 * So no record uses up the room that those after it need for their field names.
 */
public final class StreamRecords<T> implements Records<T> {
  private final Supplier<Records<T>> opener;
  private Records<T> current;

  public StreamRecords(Supplier<Records<T>> opener) {
    this.opener = opener;
    current = opener.get();
  }

  @Override
  public RowReader rows() {
    return current.rows();
  }

  @Override
  public void read(T record) {
    current.read(record);
    if (current.rows().isFull()) {
      renew();
    }
  }

  /** Forgets the field names that were discovered so far. */
  public void renew() {
    Records<T> full = current;
    current = opener.get();
    current.rows().takeOver(full.rows());
    IOUtils.closeQuietly(full);
  }

  @Override
  public void close() throws IOException {
    current.close();
  }
}
