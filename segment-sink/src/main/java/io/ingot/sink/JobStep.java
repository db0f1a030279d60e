package io.ingot.sink;

import java.io.IOException;
import java.io.Serializable;

/** Work that travels with a job because no client may be there to do it. It is safe to repeat. */
@FunctionalInterface
public interface JobStep extends Serializable {
  JobStep NONE = () -> {};

  void run() throws IOException;
}
