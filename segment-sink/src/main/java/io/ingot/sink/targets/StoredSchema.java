package io.ingot.sink.targets;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Set;
import org.apache.druid.java.util.common.granularity.Granularity;

/**
 * What it takes to write stored rows again as they are, in the JSON of Druid's specs.
 *
 * @param dimensions by name, in the order that rows sort by. It has the time unless that comes
 *     first
 * @param metrics by name, the aggregators that merge the stored values
 * @param withoutAggregator the metrics for which the segment names no aggregator that is known here
 */
public record StoredSchema(
    Map<String, ObjectNode> dimensions,
    Map<String, ObjectNode> metrics,
    Set<String> withoutAggregator,
    Granularity queryGranularity,
    boolean rollup,
    Map<String, ObjectNode> projections) {}
