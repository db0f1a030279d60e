package io.ingot.job;

import io.ingot.io.retry.Failures;
import io.ingot.sink.JobStep;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Does a job's first I/O, for a graph that was built without any. It follows the parser in its
 * chain, so no barrier and no end of input passes before that work is done.
 */
final class StartOperator<T> extends AbstractStreamOperator<T>
    implements OneInputStreamOperator<T, T> {
  private static final long serialVersionUID = 1L;

  private final JobStep step;

  StartOperator(JobStep step) {
    this.step = step;
  }

  @Override
  public void open() throws Exception {
    super.open();
    if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
      Failures.guard(step::run);
    }
  }

  @Override
  public void processElement(StreamRecord<T> record) {
    output.collect(record);
  }
}
