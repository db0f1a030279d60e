package io.ingot.sink.commit;

import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * A segment that answers queries, and when it began to.
 *
 * @param file its path or URI, or null if it only marks its interval as empty
 * @param millis the latest time that the target and the storage give for its commit
 */
public record Arrival(String id, Interval interval, @Nullable String file, long millis) {}
