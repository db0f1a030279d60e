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
import org.jspecify.annotations.Nullable;

/** Names the disk that has stopped an embedded job, which Flink's and RocksDB's errors do not. */
final class FullDisk {
  /**
   * RocksDB and mapped files may fail without saying why, so a disk with less room counts as full.
   */
  private static final long NEARLY_FULL_BYTES = 1 << 20;

  private static final String MOVE_STATE =
      "make room, or move the whole state and name its new place with --state";

  private final Map<File, String> adviceByFolder = new HashMap<>();
  private final @Nullable Location state;

  FullDisk(ReadableConfig job) {
    adviceByFolder.put(
        new File(job.get(CoreOptions.TMP_DIRS)).getParentFile(),
        "the temporary folder %s is full (%s in all); make room, or move it with -D io.tmp.dirs=DIR");
    state =
        job.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
            .map(checkpoints -> Location.of(checkpoints).parent())
            .orElse(null);
    if (state != null && state.isLocal()) {
      adviceByFolder.put(
          new File(state.toString()), "the state folder %s is full (%s in all); " + MOVE_STATE);
    }
  }

  /**
   * Flink keeps no cause for failed checkpoints, and deletes them, so their disk has room again.
   */
  String explainFailedCheckpoints() {
    String message = "checkpoints keep failing in the state folder " + state;
    return state == null || !state.isLocal()
        ? message
        : message
            + ", whose disk has "
            + Report.size(new File(state.toString()).getUsableSpace())
            + " free; if it is full, "
            + MOVE_STATE;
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
