package io.ingot.io.storage;

import io.ingot.io.retry.Backoff;
import java.io.IOException;

/**
 * Lets at most one of several writers win, with no conditional write, which Flink's S3 file systems
 * lack. Each writes a file under a name of its own and then looks for the others' files. Of two
 * writers that overlap, at least one sees the other, so both may lose but both never win.
 */
public final class Claims {
  private Claims() {}

  /**
   * Writes a claim unless it is there, and returns whether it has no rival. A claim that this call
   * wrote is withdrawn if it has one. An earlier one stays, because it may have won before.
   */
  public static boolean claim(Location own, byte[] contents, Backoff.Call<Boolean> hasRival)
      throws IOException {
    if (own.entry() != null) {
      return !hasRival.make();
    } else if (hasRival.make()) {
      return false;
    }
    own.createOnce(contents);
    if (hasRival.make()) {
      own.delete();
      return false;
    }
    return true;
  }
}
