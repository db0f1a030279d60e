package io.ingot.job.operator;

import io.ingot.io.storage.Location;
import java.io.Serializable;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where a run's audit writes.
 *
 * @param rejectsPrefix the start of each rejects file's name
 * @param ofStream whether the job may run for ever, and may end without a row
 * @param empties whether the job is a reindex that empties the intervals for which it has no row
 */
public record AuditFiles(
    @Nullable Location counters,
    Location rejectsFolder,
    String rejectsPrefix,
    boolean ofStream,
    boolean empties)
    implements Serializable {

  Location newRejectsFile() {
    return rejectsFolder.child(
        rejectsPrefix + UUID.randomUUID().toString().substring(0, 8) + ".jsonl");
  }
}
