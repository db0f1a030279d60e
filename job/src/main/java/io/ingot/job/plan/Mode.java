package io.ingot.job.plan;

import io.ingot.input.row.FlattenSpec;

/** Whether a job is a batch or a stream, and what it reads. */
public sealed interface Mode permits BatchInput, Compaction, KafkaInput, Mode.Supplied {
  /** Whether the job commits many times, and only adds. */
  boolean streams();

  /** The caller supplies the records, as another Flink job does to the library's sink. */
  record Supplied(FlattenSpec flatten, boolean streams) implements Mode {}
}
