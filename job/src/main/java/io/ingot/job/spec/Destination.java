package io.ingot.job.spec;

import io.ingot.druid.jdbc.MetadataStore;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a spec says about storage and publishing.
 *
 * @param output its {@code segmentOutputPath}
 * @param jobProperties Hadoop's settings, which may hold secrets
 */
public record Destination(
    @Nullable String output,
    @Nullable MetadataStore metadataStore,
    Map<String, String> jobProperties) {
  public static final Destination NONE = new Destination(null, null, Map.of());

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return "Destination[" + output + "]";
  }
}
