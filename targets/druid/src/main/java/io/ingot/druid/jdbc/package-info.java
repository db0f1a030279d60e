/** Publishing straight into Druid's metadata database. */
package io.ingot.druid.jdbc;
