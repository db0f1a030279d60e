package io.ingot.sink.commit;

import io.ingot.core.UsageException;

/** Stands in for a publisher where a command has only a table's folder, and no server to tell. */
public record NoServer() implements Publisher {
  @Override
  public String address() {
    return STORAGE;
  }

  @Override
  public Attempt begin(Request request) {
    throw new UsageException(
        "say where to publish "
            + request.folder()
            + ", with --overlord URL or a --spec that names the server");
  }
}
