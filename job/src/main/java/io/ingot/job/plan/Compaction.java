package io.ingot.job.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Stream;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Stored segments that are to be written anew. Their schema is not known until they are opened, so
 * a plan with this mode says only where they are. It is run as one or more batches.
 *
 * @param ids the segments that the task expects in the intervals, if it lists them
 * @param spec a native spec that holds only what is not to be taken from the segments
 */
public record Compaction(List<Interval> intervals, List<String> ids, ObjectNode spec)
    implements Mode {
  /** Druid's JSON for one of the granularities, or null to keep the stored one. */
  public @Nullable String granularity(String key) {
    JsonNode given = spec.at("/dataSchema/granularitySpec").path(key);
    return given.isMissingNode() ? null : given.toString();
  }

  /** Whether it may give queries other answers than before. */
  public boolean changesRows() {
    JsonNode data = spec.path("dataSchema");
    return Stream.of("dimensionsSpec", "metricsSpec", "transformSpec").anyMatch(data::has)
        || Stream.of("queryGranularity", "rollup").anyMatch(data.path("granularitySpec")::has);
  }

  @Override
  public boolean streams() {
    return false;
  }

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return "Compaction" + intervals;
  }
}
