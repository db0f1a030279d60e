package io.ingot.druid;

import io.ingot.core.schema.Derivation;
import java.io.Serializable;

/**
 * A second rollup inside each segment, which Druid answers from when it can.
 *
 * @param spec Druid's JSON
 * @param rows its time, if it has one, is one of their dimensions
 */
public record Projection(String name, String spec, Derivation rows) implements Serializable {}
