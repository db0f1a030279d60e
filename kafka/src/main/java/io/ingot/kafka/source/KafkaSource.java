package io.ingot.kafka.source;

import java.util.List;
import java.util.Map;
import java.util.Set;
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
 * Reads records from Kafka. Flink's own connector cannot tell a silent partition from an
 * unreachable one, and keeps a stopping offset in state, where a later run would obey it.
 *
 * @param start the partitions known at the job's first start, with their positions; others start at
 *     their beginning
 * @param stop null to read on for ever; a partition that it does not name stops where it stands
 */
public record KafkaSource(
    Topics topics,
    Map<TopicPartition, Position> start,
    @Nullable Map<TopicPartition, Position> stop)
    implements Source<PollResult, PartitionSplit, KnownPartitions> {

  @Override
  public Boundedness getBoundedness() {
    return stop == null ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
  }

  @Override
  public SourceReader<PollResult, PartitionSplit> createReader(SourceReaderContext context) {
    return new KafkaReader(topics, stop, context.metricGroup());
  }

  @Override
  public SplitEnumerator<PartitionSplit, KnownPartitions> createEnumerator(
      SplitEnumeratorContext<PartitionSplit> context) {
    return restoreEnumerator(context, new KnownPartitions(Set.of(), List.of()));
  }

  @Override
  public SplitEnumerator<PartitionSplit, KnownPartitions> restoreEnumerator(
      SplitEnumeratorContext<PartitionSplit> context, KnownPartitions known) {
    return new PartitionEnumerator(context, stop == null ? topics : null, known, start);
  }

  @Override
  public SimpleVersionedSerializer<PartitionSplit> getSplitSerializer() {
    return new PartitionSplitCodec();
  }

  @Override
  public SimpleVersionedSerializer<KnownPartitions> getEnumeratorCheckpointSerializer() {
    return new KnownPartitionsCodec();
  }
}
