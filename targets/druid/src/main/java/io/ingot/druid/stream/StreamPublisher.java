package io.ingot.druid.stream;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.druid.overlord.Lease;
import io.ingot.druid.overlord.Overlord;
import io.ingot.druid.publish.CommitFiles;
import io.ingot.druid.publish.KnownFiles;
import io.ingot.druid.publish.LivePublisher;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Intent;
import io.ingot.druid.record.Receipt;
import io.ingot.sink.retry.Backoff;
import io.ingot.sink.storage.StreamLog;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Appends a stream's commits through the Overlord, exactly once. Like a batch, a repeated try first
 * fences the others and looks for its files. In addition each commit moves Druid's marker for the
 * datasource from the commit before to its own, in the same transaction, so that a second job is
 * found out even if it writes to another folder. Druid deletes the marker after 90 days; a missing
 * one proves nothing, and is set again.
 *
 * @param usesMarker false where Druid's own supervisor has left its offsets in the marker
 */
public record StreamPublisher(Overlord overlord, Duration patience, boolean usesMarker)
    implements Serializable {
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);

  /**
   * Checks the Overlord, ends leases that a killed job left, and returns whether the marker agrees
   * with the log.
   */
  public boolean prepare(StreamLog log, String dataSource, String key, Intent intent)
      throws IOException {
    long head = log.head();
    return new LivePublisher(overlord, patience)
        .ask(
            () -> {
              overlord.check(dataSource, intent);
              overlord.fence(dataSource, key);
              return !usesMarker || find(log, dataSource, head) != null;
            });
  }

  /** Returns the descriptors that Druid has. */
  List<ObjectNode> publish(
      StreamLog log, String key, long sequence, CommitRecord record, boolean triedBefore)
      throws IOException {
    Backoff backoff = new Backoff(patience, LONGEST_PAUSE);
    AtomicBoolean mayHaveLanded = new AtomicBoolean(triedBefore);
    return backoff.retry(
        "cannot publish to " + overlord.address(),
        () -> {
          try (Lease lease = overlord.streamLease(record.dataSource(), key)) {
            if (mayHaveLanded.getAndSet(true)) {
              List<ObjectNode> known = known(record);
              // The files of a commit can be compacted and killed before its receipt is written.
              if (!known.isEmpty()
                  || (usesMarker
                      && overlord.markerIs(record.dataSource(), marker(sequence, record.id())))) {
                return known;
              }
            }
            String current = usesMarker ? find(log, record.dataSource(), sequence - 1) : null;
            if (usesMarker && current == null) {
              throw new IngotException(foreignMarker(record.dataSource()));
            }
            CommitFiles.checkSizes(log.folder(), record);
            lease.append(
                log.folder(),
                record,
                backoff,
                current == null
                    ? null
                    : new Overlord.MarkerMove(current, marker(sequence, record.id())));
            List<ObjectNode> known = known(record);
            if (known.size() < record.segments().size()) {
              throw new IngotException(
                  "Druid lists only "
                      + known.size()
                      + " of the "
                      + record.segments().size()
                      + " segments of commit "
                      + sequence
                      + ", which happens when another program inserts segments by SQL; repair "
                      + record.intervals()
                      + " with --reprocess");
            }
            return known;
          }
        });
  }

  /** Explains a marker that this stream did not set. */
  public static String foreignMarker(String dataSource) {
    return "another stream has published to "
        + Messages.quote(dataSource)
        + ": a Druid supervisor, or an Ingot job with another output folder."
        + " To take over, stop it, and start with an empty --state and --start-offsets FILE";
  }

  private List<ObjectNode> known(CommitRecord record) throws IOException {
    return List.copyOf(
        KnownFiles.find(overlord, record.dataSource(), record.paths(), record.intervals())
            .values());
  }

  /**
   * The marker, if it is that of the last commit up to a number that landed, or missing. Druid can
   * only be asked to compare it.
   */
  private @Nullable String find(StreamLog log, String dataSource, long last) throws IOException {
    for (long sequence = last; sequence > 0; sequence--) {
      for (String id : log.ids(sequence)) {
        if (overlord.markerIs(dataSource, marker(sequence, id))) {
          return marker(sequence, id);
        }
      }
      if (log.receipt(sequence, Receipt.class) != null) {
        break;
      }
    }
    return overlord.markerIs(dataSource, Overlord.NO_MARKER) ? Overlord.NO_MARKER : null;
  }

  private static String marker(long sequence, String id) {
    return "ingot-" + sequence + "-" + id;
  }
}
