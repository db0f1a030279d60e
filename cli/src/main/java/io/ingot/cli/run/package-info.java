/** Runs a spec's batch or stream on Flink, embedded or on a cluster. */
package io.ingot.cli.run;
