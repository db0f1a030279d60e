package io.ingot.job.spec;

import io.ingot.druid.DruidSettings;
import io.ingot.job.operator.View;

/** One of {@code dataSchema.views}. */
public record ViewSpec(View view, DruidSettings druid) {}
