package io.ingot.job.operator;

import io.ingot.core.MemoryBudget;
import io.ingot.sink.SinkSettings;
import java.io.Serializable;
import org.apache.flink.api.common.functions.RuntimeContext;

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
    return new Tuning(slots, blockBytes, sink.with(memory().amongBranches(count)));
  }

  /** See {@link SinkSettings#inTask}. */
  Tuning inTask(RuntimeContext context) {
    return new Tuning(slots, blockBytes, sink.inTask(context));
  }
}
