package io.ingot.job.plan;

import io.ingot.core.schema.Derivation;
import io.ingot.sink.targets.TableSpec;

/** One of {@code dataSchema.views}. */
public record ViewSpec(Derivation rows, TableSpec table) {}
