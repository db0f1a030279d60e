package io.ingot.job.spec;

import io.ingot.core.schema.Derivation;
import io.ingot.sink.targets.TableSpec;

/** One of {@code dataSchema.views}. */
record ViewSpec(Derivation rows, TableSpec table) {}
