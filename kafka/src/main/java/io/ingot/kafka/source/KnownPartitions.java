package io.ingot.kafka.source;

import java.util.List;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** The enumerator's state: the partitions that a reader has, and those that wait for one. */
public record KnownPartitions(Set<TopicPartition> assigned, List<PartitionSplit> unassigned) {}
