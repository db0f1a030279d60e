/** Reads the fields of Kafka's records. */
package io.ingot.kafka.record;
