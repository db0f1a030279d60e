/** Reads a sample of the input with no Flink. */
package io.ingot.cli.sample;
