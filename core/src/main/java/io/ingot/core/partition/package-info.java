/** Plans each window's shards, and places rows in them. */
package io.ingot.core.partition;
