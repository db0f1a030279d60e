package io.ingot.job.kafka;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads committed records from Kafka. Flink's own connector cannot tell a silent partition from an
 * unreachable one, and keeps a stopping offset in state, where a later run would obey it.
 *
 * @param start the partitions known at the job's first start, with their offsets; others start at
 *     their beginning
 * @param stop null to read on for ever; a partition that it does not name stops where it stands
 */
public record KafkaSource(
    Topics topics, Map<TopicPartition, Long> start, @Nullable Map<TopicPartition, Long> stop)
    implements Source<Polled, PartitionSplit, PartitionSplit[]> {

  @Override
  public Boundedness getBoundedness() {
    return stop == null ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
  }

  @Override
  public SourceReader<Polled, PartitionSplit> createReader(SourceReaderContext context) {
    return new KafkaReader(topics, stop, context.metricGroup());
  }

  @Override
  public SplitEnumerator<PartitionSplit, PartitionSplit[]> createEnumerator(
      SplitEnumeratorContext<PartitionSplit> context) {
    return restoreEnumerator(context, new PartitionSplit[0]);
  }

  @Override
  public SplitEnumerator<PartitionSplit, PartitionSplit[]> restoreEnumerator(
      SplitEnumeratorContext<PartitionSplit> context, PartitionSplit[] known) {
    Map<TopicPartition, Long> partitions = new HashMap<>(start);
    Arrays.stream(known).forEach(split -> partitions.put(split.partition(), split.offset()));
    return new PartitionDealer(context, stop == null ? topics : null, partitions);
  }

  @Override
  public SimpleVersionedSerializer<PartitionSplit> getSplitSerializer() {
    return new PartitionSplitCodec();
  }

  @Override
  public SimpleVersionedSerializer<PartitionSplit[]> getEnumeratorCheckpointSerializer() {
    return new KnownPartitionsCodec();
  }
}
