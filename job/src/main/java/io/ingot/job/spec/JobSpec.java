package io.ingot.job.spec;

import io.ingot.druid.DruidSettings;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.source.InputSpec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A spec, read and checked.
 *
 * @param output its {@code segmentOutputPath}
 * @param version the segments' version, if the spec fixes one
 * @param jobProperties Hadoop's settings, which may hold secrets
 */
public record JobSpec(
    ReadSpec read,
    DruidSettings druid,
    List<InputSpec> inputs,
    @Nullable String output,
    @Nullable String version,
    Map<String, String> jobProperties) {

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return "the spec of " + druid.dataSource();
  }
}
