package io.ingot.sink;

import io.ingot.core.MemoryBudget;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/** The client that builds a job cannot know how many slots share the heap where a task will run. */
public final class TaskManagerSlots {
  private TaskManagerSlots() {}

  /** Each operator that fills memory calls this first. */
  public static void note(RuntimeContext context) {
    if (context instanceof StreamingRuntimeContext task) {
      MemoryBudget.shareHeapAmong(
          task.getTaskManagerRuntimeInfo()
              .getConfiguration()
              .get(TaskManagerOptions.NUM_TASK_SLOTS));
    }
  }
}
