package io.ingot.sink.table;

import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.column.SortedShard;
import io.ingot.core.commit.Commit;
import io.ingot.core.commit.SegmentFile;
import io.ingot.core.partition.Shard;
import io.ingot.core.partition.ShardRouter;
import io.ingot.sink.Ending;
import io.ingot.sink.Target;
import io.ingot.sink.retry.Backoff;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.RunFolder;
import io.ingot.sink.storage.SegmentPaths;
import io.ingot.sink.storage.StreamLog;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives a {@link TableWriter} its records in deep storage. A commit's files are written down before
 * a server hears of them, and what landed after.
 *
 * @param run null for a stream
 * @param stream null for a batch
 * @param patience how long to try again
 */
public record LoggedTarget(
    TableWriter writer,
    Location folder,
    @Nullable RunFolder run,
    @Nullable OfStream stream,
    Duration patience,
    Ending ending)
    implements Target {
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);

  /**
   * What a stream's state rests on.
   *
   * @param base the last commit before it
   * @param finished where to say that a stream that was to end has, if anywhere
   */
  public record OfStream(String key, long base, String lineage, @Nullable Location finished)
      implements Serializable {}

  /** What is written down before a commit. */
  record Pending(List<String> paths) {}

  private String key() {
    return run == null ? requireNonNull(stream).key : run.key();
  }

  @Override
  public ShardRouter router() {
    return writer.router();
  }

  @Override
  public SegmentFile write(Shard shard, SortedShard rows) {
    try {
      return writer.write(folder, key(), shard, rows);
    } catch (IOException e) {
      throw new IngotException(
          "cannot write a shard of "
              + shard.window().interval()
              + " in "
              + folder
              + ": "
              + Messages.cause(e),
          e);
    }
  }

  @Override
  public void publish(Commit commit) throws IOException {
    Pending pending =
        new Pending(
            commit.files().stream()
                .map(file -> new Location(file.uri()).pathBelow(folder))
                .toList());
    String id = SegmentPaths.hash(String.join("\n", pending.paths), 16);
    if (run == null) {
      StreamLog log = new StreamLog(folder);
      long number = requireNonNull(stream).base + commit.sequence();
      log.claim(number, id, pending);
      if (log.receipt(number, Landed.class) == null) {
        log.add(number, send(commit));
      }
    } else if (run.readAll(TableFolder.LANDED, Landed.class).isEmpty()) {
      run.addOnce(TableFolder.PENDING, id, pending);
      run.checkNotAbandoned();
      run.addOnce(TableFolder.LANDED, id, send(commit));
    }
  }

  private Landed send(Commit commit) throws IOException {
    return new Backoff(patience, LONGEST_PAUSE)
        .retry(
            "cannot publish to " + writer.address(),
            () ->
                writer.publish(
                    folder,
                    new TableWriter.RunName(key(), run == null ? null : run.own()),
                    commit.files()));
  }

  @Override
  public void resume(long sequence) throws IOException {
    if (stream != null) {
      new StreamLog(folder).checkNotPast(stream.base + sequence);
    }
  }

  @Override
  public String lineage() {
    return stream == null ? "" : stream.lineage;
  }

  @Override
  public void finish(long sequence) throws IOException {
    if (stream != null) {
      StreamLog.markFinished(stream.finished, stream.base + sequence);
    } else if (writer.isCopiedByItsServer()) {
      new TableFolder(folder).deleteHidden();
    }
    ending.afterCommit();
  }
}
