package io.ingot.core.schema;

import java.io.Serializable;
import java.util.Map;

/**
 * How the rows of a view or a projection come from the base table's.
 *
 * @param expressions Druid's, by the name of the dimension that each makes; other dimensions are
 *     the base's own
 * @param merged for each metric that merges one of the base's, that one's name; other metrics read
 *     the base's dimensions
 */
public record Derivation(Schema schema, Map<String, String> expressions, Map<String, String> merged)
    implements Serializable {}
