/** Writes Druid's segment format. */
package io.ingot.druid.format;
