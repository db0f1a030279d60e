/** The interfaces that a system such as Druid, Pinot or Hive implements to be written to. */
package io.ingot.sink.targets;
