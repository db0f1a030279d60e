/** ORC on Flink's file systems, for input and for Hive. */
package io.ingot.orc;
