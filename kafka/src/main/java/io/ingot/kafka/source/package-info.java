/** The Flink source for Kafka, which tells a silent partition from an unreachable one. */
package io.ingot.kafka.source;
