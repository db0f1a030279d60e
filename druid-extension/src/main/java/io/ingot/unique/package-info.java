/** The aggregator {@code unique}, for Druid's own processes. */
package io.ingot.unique;
