package io.ingot.sink;

import io.ingot.core.schema.Schema;
import java.io.Serializable;

/**
 * One of the tables that a sink writes. A {@link Shard} names it by its place in the sink's list.
 */
public record Table(Schema schema, Target target) implements Serializable {}
