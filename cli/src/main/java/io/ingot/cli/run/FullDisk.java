package io.ingot.cli.run;

import io.ingot.cli.report.Report;
import io.ingot.core.IngotException;
import io.ingot.io.retry.Failures;
import io.ingot.io.storage.Location;
import java.io.File;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.util.ExceptionUtils;

/** Names the disk that has stopped an embedded job, which Flink's and RocksDB's errors do not. */
final class FullDisk {
  /**
   * Flink reports failed checkpoints without their cause, so a disk with less room counts as full.
   */
  private static final long NEARLY_FULL_BYTES = 1 << 20;

  private final Map<File, String> adviceByFolder = new HashMap<>();

  FullDisk(ReadableConfig job) {
    adviceByFolder.put(
        new File(job.get(CoreOptions.TMP_DIRS)).getParentFile(),
        "the temporary folder %s is full (%s in all); make room, or move it with -D io.tmp.dirs=DIR");
    job.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
        .map(Location::of)
        .filter(Location::isLocal)
        .ifPresent(
            folder ->
                adviceByFolder.put(
                    new File(folder.parent().toString()),
                    "the state folder %s is full (%s in all); make room, or move the whole state and name its new place with --state"));
  }

  /** The error for a failure that a full disk has caused. Ingot's own errors name their place. */
  Optional<IngotException> explain(Throwable failure) {
    File fullest =
        adviceByFolder.keySet().stream()
            .min(Comparator.comparingLong(File::getUsableSpace))
            .orElseThrow();
    boolean isFull =
        ExceptionUtils.findThrowableWithMessage(failure, "No space left on device").isPresent()
            || (fullest.exists() && fullest.getUsableSpace() < NEARLY_FULL_BYTES);
    if (!isFull || Failures.known(failure).isPresent()) {
      return Optional.empty();
    }
    return Optional.ofNullable(adviceByFolder.get(fullest))
        .map(advice -> advice.formatted(fullest, Report.size(fullest.getTotalSpace())))
        .map(message -> new IngotException("the disk of " + message, failure));
  }
}
