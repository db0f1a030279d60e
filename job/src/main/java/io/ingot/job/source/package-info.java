/** The Flink source that hands out the splits of files. */
package io.ingot.job.source;
