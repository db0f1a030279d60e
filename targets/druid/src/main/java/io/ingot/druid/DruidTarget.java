package io.ingot.druid;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.column.SortedShard;
import io.ingot.core.commit.Commit;
import io.ingot.core.commit.SegmentFile;
import io.ingot.core.partition.Shard;
import io.ingot.core.partition.ShardRouter;
import io.ingot.druid.format.SegmentFormat;
import io.ingot.druid.publish.Ledger;
import io.ingot.sink.Target;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.SegmentPaths;
import java.io.IOException;
import org.apache.flink.core.fs.FSDataOutputStream;

/** Druid, for one job: its shard hash, its segment format, and a ledger. */
public record DruidTarget(DruidSettings settings, Ledger ledger) implements Target {

  @Override
  public ShardRouter router() {
    if (ledger.isStream()) {
      // Appended segments are plain numbered ones, so any even spread will do.
      return ShardRouter.EVENLY;
    }
    return settings.partitioning().isRange()
        ? ShardRouter.byRange(settings.schema(), settings.partitioning())
        : new DruidShardHash(settings.schema(), settings.partitioning().dimensions());
  }

  @Override
  public SegmentFile write(Shard shard, SortedShard rows) {
    Location zip =
        ledger.folder().child(SegmentPaths.fresh(shard.window(), shard.index(), ledger.key()));
    boolean prunable = Staging.isPrunable(settings.partitioning(), rows);
    try {
      long zipped;
      long unzipped;
      try (FSDataOutputStream out = zip.create()) {
        unzipped = new SegmentFormat(settings).write(shard.window(), rows, out);
        zipped = zip.finish(out);
      }
      return new SegmentFile(
          shard,
          zip.uri(),
          zipped,
          rows.rows(),
          rows.events(),
          Staging.details(rows, unzipped, prunable));
    } catch (IOException e) {
      zip.parent().discard(e);
      throw new IngotException("cannot write " + zip + ": " + Messages.cause(e), e);
    } catch (RuntimeException e) {
      zip.parent().discard(e);
      throw e;
    }
  }

  @Override
  public void publish(Commit commit) {
    try {
      ledger.commit(commit.sequence(), new Staging(settings, ledger.folder()).segments(commit));
    } catch (IOException e) {
      throw new IngotException(
          "cannot record the commit in " + ledger.folder() + ": " + Messages.cause(e), e);
    }
  }

  @Override
  public void resume(long sequence) throws IOException {
    ledger.resume(sequence);
  }

  @Override
  public String lineage() {
    return ledger.lineage();
  }

  @Override
  public void finish(long sequence) throws IOException {
    ledger.finish(sequence);
  }
}
