package io.ingot.sink;

import java.io.IOException;
import java.io.Serializable;

/**
 * What a job does after its last commit. It runs in the committer, as no client may be left, and
 * may be repeated.
 */
public interface Ending extends Serializable {
  void afterCommit() throws IOException;
}
