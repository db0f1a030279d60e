/** The target {@code druid}: its shard hash, and the factory that plans its tables. */
package io.ingot.druid;
