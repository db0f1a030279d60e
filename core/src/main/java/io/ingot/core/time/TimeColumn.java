package io.ingot.core.time;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where a row's time comes from: Druid's {@code timestampSpec}.
 *
 * @param missingValue the time of rows that have none, in epoch milliseconds
 */
public record TimeColumn(String column, String format, @Nullable Long missingValue)
    implements Serializable {}
