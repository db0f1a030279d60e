/** Publishing through Druid's Overlord, and waiting for segments to load. */
package io.ingot.druid.overlord;
