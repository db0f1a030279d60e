/** The sink for other Flink jobs. */
package io.ingot.job.library;
