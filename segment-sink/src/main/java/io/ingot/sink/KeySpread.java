package io.ingot.sink;

import io.ingot.core.partition.Partitioning;
import io.ingot.core.partition.Shard;
import io.ingot.core.partition.WindowKey;
import io.ingot.core.time.Window;
import java.io.Serializable;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/**
 * Makes keys that land evenly on subtasks. Left to chance, four shards on two cores split three to
 * one or worse in most runs. Here a window's keys take evenly spaced key groups, and each next
 * window falls between them. Parallelism plays no part, so state can be rescaled.
 */
public final class KeySpread implements Serializable {
  /** The highest parallelism of the keyed operators. Many numbers divide it. */
  public static final int KEY_GROUPS = 720;

  private static final long serialVersionUID = 1L;
  private static final long DAY = 86_400_000;
  private static final double AVERAGE_MONTH = 30.436875 * DAY;

  private final int[] hashOfKeyGroup = new int[KEY_GROUPS];

  public KeySpread() {
    for (int hash = 1, found = 0; found < KEY_GROUPS; hash++) {
      int group = KeyGroupRangeAssignment.computeKeyGroupForKeyHash(hash, KEY_GROUPS);
      if (hashOfKeyGroup[group] == 0) {
        hashOfKeyGroup[group] = hash;
        found++;
      }
    }
  }

  /** The key of one of a window's {@code count} slots or shards. */
  public WindowKey key(Window window, int index, int count) {
    long length = window.end() - window.start();
    double usualLength = length > 27 * DAY && length < 32 * DAY ? AVERAGE_MONTH : length;
    long ordinal = (long) Math.floor(window.start() / usualLength + 0.25);
    // Reversing the bits gives 0, 1/2, 1/4, 3/4 and so on: each value far from those before it.
    double offset = (Long.reverse(ordinal) >>> 48) * 0x1p-16;
    return new WindowKey(
        window, index, hashOfKeyGroup[(int) ((index + offset) * KEY_GROUPS / count)]);
  }

  /** A shard's key. Those of different tables differ in their index. */
  public WindowKey key(Shard shard) {
    WindowKey key =
        key(shard.window(), (shard.index() + shard.table()) % shard.count(), shard.count());
    return new WindowKey(
        shard.window(), shard.index() + shard.table() * Partitioning.MAX_SHARDS, key.placement());
  }
}
