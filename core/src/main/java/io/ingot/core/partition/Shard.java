package io.ingot.core.partition;

import io.ingot.core.time.Window;
import org.jspecify.annotations.Nullable;

/**
 * One of a window's planned segments. A shard that gets no row leaves no segment.
 *
 * @param table 0 for the base, and from 1 for its views
 * @param count how many shards the window was planned with
 * @param start a range's first key, or null if it is open or this is no range
 * @param end the first key after a range, likewise
 */
public record Shard(
    int table,
    Window window,
    int index,
    int count,
    @Nullable RangeKey start,
    @Nullable RangeKey end,
    CommitGroup group) {}
