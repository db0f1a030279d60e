package io.ingot.sink.targets;

import io.ingot.sink.commit.Receipt;
import java.io.IOException;
import java.io.Serializable;
import java.util.function.Consumer;

/** Waits until a target answers queries from what it has taken. */
public interface Waiter extends Serializable {
  /** For a command that does not wait. */
  Waiter NONE = (receipt, warnings) -> {};

  /** The warnings hear what could not be checked. */
  void await(Receipt receipt, Consumer<String> warnings) throws IOException;
}
