package io.ingot.core;

import java.io.Serializable;

/**
 * The heap that one Flink slot may fill with rows, and each stage's part of it. In a stream all
 * stages share a slot, so the parts add up to one.
 *
 * @param configured bytes per slot, or 0 to derive them from the heap of the JVM that runs the task
 * @param slots how many slots share that heap
 * @param branches how many branches of the job, such as views, divide the parts that each has of
 *     its own
 */
public record MemoryBudget(long configured, int slots, int branches) implements Serializable {
  private static final double SHARE_OF_HEAP = 0.5;

  /** A combiner that outgrows the processor's cache costs more than the rows that it saves. */
  private static final long MAX_FOR_COMBINER = 16 << 20;

  private static final long MAX_FOR_ONE_ARRAY = 512 << 20;

  public MemoryBudget(long configured) {
    this(configured, 1, 1);
  }

  public MemoryBudget amongSlots(int count) {
    return new MemoryBudget(configured, count, branches);
  }

  public MemoryBudget amongBranches(int count) {
    return new MemoryBudget(configured, slots, count);
  }

  public long combiner() {
    return Math.min(total() / 16 / branches, MAX_FOR_COMBINER);
  }

  /**
   * For blocks that are being filled, in the parser and again after the rollup, and for summaries.
   */
  public long blocks() {
    return total() / 16 / branches;
  }

  /** For blocks that wait in heap state, in the rollup and again in the sink. */
  public long waitingBlocks() {
    return total() / 32;
  }

  public long rollup() {
    return Math.min(total() / 8 / branches, MAX_FOR_ONE_ARRAY);
  }

  public long builder() {
    return total() / 8 * 5;
  }

  private long total() {
    return configured > 0
        ? configured
        : (long) (Runtime.getRuntime().maxMemory() * SHARE_OF_HEAP / slots);
  }
}
