package io.ingot.core.partition;

import io.ingot.core.time.Window;
import org.jspecify.annotations.Nullable;

/**
 * Flink's key for a slot or a shard of a window.
 *
 * @param placement the hash code, chosen so that a window's keys spread evenly over subtasks
 */
public record WindowKey(Window window, int index, int placement) {

  @Override
  public int hashCode() {
    return placement;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WindowKey key
        && key.index == index
        && key.placement == placement
        && key.window.equals(window);
  }
}
