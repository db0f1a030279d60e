package io.ingot.druid.format;

import io.ingot.core.partition.Partitioning;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.TimeColumn;
import io.ingot.sink.targets.Projection;
import java.io.Serializable;
import java.util.List;

/**
 * What a spec says about Druid's segments.
 *
 * @param indexSpec Druid's JSON
 * @param extendable whether shards are published as plain numbered ones, whatever placed the rows
 */
public record DruidSettings(
    String dataSource,
    Schema schema,
    Bucketing bucketing,
    TimeColumn timeColumn,
    Partitioning partitioning,
    String indexSpec,
    boolean extendable,
    List<Projection> projections)
    implements Serializable {}
