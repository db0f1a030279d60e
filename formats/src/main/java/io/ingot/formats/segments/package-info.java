/** Stored segments as input, for reindexing. */
package io.ingot.formats.segments;
