package io.ingot.kafka.source;

import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.kafka.common.TopicPartition;

/** A partition, from the next record to read. */
public record PartitionSplit(TopicPartition partition, Position position) implements SourceSplit {

  @Override
  public String splitId() {
    return partition.toString();
  }
}
