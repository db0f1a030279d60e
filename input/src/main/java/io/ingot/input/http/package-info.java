/** Druid's {@code http} input source. */
package io.ingot.input.http;
