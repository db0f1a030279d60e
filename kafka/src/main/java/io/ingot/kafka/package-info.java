/** The head of a job that reads Kafka. */
package io.ingot.kafka;
