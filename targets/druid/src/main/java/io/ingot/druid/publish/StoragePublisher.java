package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.IngotException;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Intent;
import io.ingot.druid.record.Receipt;
import io.ingot.druid.record.Run;
import io.ingot.druid.record.StagedSegment;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.RunStart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.druid.java.util.common.DateTimes;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Commits in deep storage alone. The run's first record is the point of commit, and descriptors
 * follow from it.
 */
public record StoragePublisher() implements Publisher {
  public static final String ADDRESS = "deep storage";

  @Override
  public String address() {
    return ADDRESS;
  }

  /** Finishes the descriptors of a run that died just after its commit. */
  @Override
  public @Nullable Outcome prepare(Run run, String dataSource, Intent intent) throws IOException {
    for (Run earlier : run.siblings()) {
      RunStart start = earlier.readStart();
      if (start != null
          && start.target().equals(ADDRESS)
          && !earlier.isAbandoned()
          && earlier.receipts().isEmpty()) {
        for (CommitRecord record : earlier.records()) {
          settle(earlier, record);
        }
      }
    }
    return null;
  }

  @Override
  public Outcome publish(Run run, CommitRecord record) throws IOException {
    List<CommitRecord> committed = run.records();
    if (!committed.isEmpty()) {
      return new Outcome(run, settle(run, committed.get(0)), true);
    }
    checkVersionIsNew(run, record);
    if (record.intent().basis() != null) {
      Timeline.checkNothingArrived(record, used(run.folder(), record.intervals()));
    }
    CommitFiles.checkSizes(run.folder(), record);
    run.checkNotAbandoned();
    run.add(record);
    run.checkNotAbandoned();
    return new Outcome(run, settle(run, record), false);
  }

  @Override
  public List<JsonNode> used(Location folder, List<Interval> intervals) throws IOException {
    return Timeline.inStorage(folder, intervals);
  }

  private static Receipt settle(Run run, CommitRecord record) throws IOException {
    String version =
        Objects.requireNonNullElse(
            record.intent().version(), DateTimes.utc(run.started().toEpochMilli()).toString());
    List<ObjectNode> descriptors = new ArrayList<>();
    for (StagedSegment segment : record.segments()) {
      ObjectNode shardSpec = segment.shardSpec().deepCopy();
      if (shardSpec.has("numCorePartitions")) {
        shardSpec.put("numCorePartitions", -1); // as index_hadoop describes ranges
      }
      descriptors.add(
          Descriptors.of(
              run.folder(), record.dataSource(), segment, segment.interval(), version, shardSpec));
    }
    Receipt receipt = new Receipt(ADDRESS, record.id(), descriptors, List.of());
    CommitFiles.settle(run, receipt);
    return receipt;
  }

  /**
   * Two runs under one fixed version would give two files one id, and Druid would mix their shards.
   */
  private static void checkVersionIsNew(Run run, CommitRecord record) throws IOException {
    String version = record.intent().version();
    for (Run other : version == null ? List.<Run>of() : Run.list(run.folder())) {
      for (CommitRecord earlier : other.records()) {
        if (Objects.equals(version, earlier.intent().version())
            && Spans.overlap(earlier.intervals(), record.intervals())) {
          throw new IngotException(
              run.folder()
                  + " already holds version "
                  + version
                  + " of these intervals; raise or remove tuningConfig.version");
        }
      }
    }
  }
}
