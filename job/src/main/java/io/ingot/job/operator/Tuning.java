package io.ingot.job.operator;

import io.ingot.core.MemoryBudget;
import io.ingot.sink.SinkSettings;
import java.io.Serializable;

/**
 * Sizes that change a job's speed and memory, and never its rows.
 *
 * @param slots how many shares each window's keys are hashed into
 */
public record Tuning(int slots, int blockBytes, SinkSettings sink) implements Serializable {

  public MemoryBudget memory() {
    return sink.memory();
  }

  /** For operators that run in one slot beside others of their kind. */
  public Tuning amongBranches(int count) {
    return new Tuning(
        slots,
        blockBytes,
        new SinkSettings(memory().amongBranches(count), sink.sortedInput(), sink.scratchFolder()));
  }
}
