package io.ingot.sink.commit;

import java.util.List;
import java.util.Set;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * What a replacement would store, as its files or a sample of its input say.
 *
 * @param counter the name of a metric that counts input rows, or null if there is none
 */
public record Proposal(
    Intent intent, List<Part> parts, Set<String> columns, @Nullable String counter) {
  /** Some of the rows of a segment's interval. */
  public record Part(Interval interval, long rows, long events) {}
}
