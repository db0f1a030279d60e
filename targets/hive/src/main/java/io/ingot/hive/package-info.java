/** The target {@code hive}: an external table of bucketed ORC files. */
package io.ingot.hive;
