package io.ingot.sink.targets;

import io.ingot.core.schema.Derivation;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Metric;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * A second rollup inside each segment, which Druid answers from when it can.
 *
 * @param spec Druid's JSON
 * @param rows its time, if it has one, is one of their dimensions
 */
public record Projection(String name, String spec, Derivation rows) implements Serializable {
  /** The names that its columns have inside a segment, which no column of the base can share. */
  public List<String> partNames() {
    return Stream.concat(
            rows.schema().dimensions().stream().map(Dimension::name),
            rows.schema().metrics().stream().map(Metric::name))
        .map(column -> name + "/" + column)
        .toList();
  }
}
