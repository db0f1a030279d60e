/** The entry point that Flink clusters and the Kubernetes files name. */
package io.ingot.job.cli;
