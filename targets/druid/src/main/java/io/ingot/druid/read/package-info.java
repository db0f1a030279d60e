/** Reads stored segments, for reindexing and for {@code ingot inspect}. */
package io.ingot.druid.read;
