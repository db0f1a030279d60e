/** Druid's aggregators, as states in bytes that merge in any order. */
package io.ingot.core.aggregate;
