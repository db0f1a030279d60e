package io.ingot.job.plan;

import io.ingot.core.partition.Partitioning;
import io.ingot.core.schema.Derivation;
import io.ingot.core.time.Bucketing;
import java.io.Serializable;

/** A further table, rolled up from the base's rows. */
public record View(Derivation rows, Bucketing bucketing, Partitioning partitioning)
    implements Serializable {}
