package io.ingot.cli.run;

import static java.util.Objects.requireNonNull;

import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.core.time.BucketFinder;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.Window;
import io.ingot.input.row.RowSpec;
import io.ingot.job.JobInput;
import io.ingot.job.plan.EventTime;
import io.ingot.job.plan.IngestPlan;
import io.ingot.job.plan.KafkaInput;
import io.ingot.kafka.KafkaParseOperator;
import io.ingot.kafka.source.KafkaSource;
import io.ingot.kafka.source.Position;
import io.ingot.kafka.source.RetainedRecords;
import io.ingot.kafka.source.Topics;
import java.util.Map;
import org.apache.druid.java.util.common.Intervals;
import org.apache.kafka.common.TopicPartition;
import org.joda.time.Interval;

/**
 * {@code --reprocess}: a batch that reads a topic up to a stopped stream's offsets, and replaces
 * one interval.
 */
final class Reprocessing {
  private Reprocessing() {}

  static BatchRun of(
      IngestPlan spec, KafkaInput kafka, String text, Map<TopicPartition, Position> ends) {
    Topics topics = Topics.of(kafka);
    RowSpec read = spec.rows();
    Interval interval = interval(text, read.bucketing());

    Map<TopicPartition, Position> start =
        RetainedRecords.since(interval.getStartMillis(), topics, ends);
    long records =
        start.entrySet().stream()
            .mapToLong(
                first ->
                    requireNonNull(ends.get(first.getKey())).offset() - first.getValue().offset())
            .sum();

    JobInput input =
        KafkaParseOperator.reading(
            kafka, new KafkaSource(topics, start, ends), new EventTime.AtEndOfInput(), null);
    return new BatchRun(spec.replacing(interval), input, interval.toString(), records, null);
  }

  /** Replacing part of a segment's interval would hide the rest of it. */
  private static Interval interval(String text, Bucketing bucketing) {
    Interval interval;
    try {
      interval = Intervals.of(text);
    } catch (RuntimeException e) {
      throw new UsageException(
          "--reprocess needs an interval such as 2024-03-01/2024-03-02, not "
              + Messages.quote(text));
    }
    BucketFinder buckets = new BucketFinder(bucketing);
    Window first = buckets.windowOf(interval.getStartMillis());
    Window last = buckets.windowOf(interval.getEndMillis() - 1);
    if (first == null
        || last == null
        || first.start() != interval.getStartMillis()
        || last.end() != interval.getEndMillis()
        || interval.toDurationMillis() == 0) {
      throw new UsageException(
          "--reprocess " + interval + " does not start and end where the spec's segments do");
    }
    return interval;
  }
}
