package io.ingot.sink;

import io.ingot.core.MemoryBudget;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What the sink needs to know of the job around it.
 *
 * @param sortedInput whether Flink hands each key's records over together, as BATCH mode does
 * @param scratchFolder for temporary files, or null for the JVM's own folder
 */
public record SinkSettings(MemoryBudget memory, boolean sortedInput, @Nullable String scratchFolder)
    implements Serializable {

  /** Few enough to be still in the processor's cache when they are used. */
  private static final long MOST_WAITING_BYTES = 512 << 10;

  /**
   * Whether a key's blocks should go on before their window closes, as BATCH keeps them on the
   * heap.
   */
  public boolean isFull(long waitingBytes) {
    return sortedInput && waitingBytes > Math.min(memory.waitingBlocks(), MOST_WAITING_BYTES);
  }
}
