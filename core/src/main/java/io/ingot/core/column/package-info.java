/** Splits a shard's rows into columns, and sorts them. */
package io.ingot.core.column;
