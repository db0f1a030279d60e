package io.ingot.job.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a spec says about storage and publishing.
 *
 * @param output its {@code segmentOutputPath}
 * @param target its {@code target}, which may hold secrets
 * @param jobProperties Hadoop's settings, which may hold secrets
 */
public record Destination(
    @Nullable String output, JsonNode target, Map<String, String> jobProperties) {
  public static final Destination NONE = new Destination(null, MissingNode.getInstance(), Map.of());

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return "Destination[" + output + "]";
  }
}
