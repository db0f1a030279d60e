/** Timestamps, granularities and windows. */
package io.ingot.core.time;
