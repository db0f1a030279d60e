/**
 * What all of Druid's publishers share (descriptors and the timeline), and publishing in deep
 * storage alone.
 */
package io.ingot.druid.publish;
