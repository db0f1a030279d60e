package io.ingot.druid;

import io.ingot.core.commit.Commit;
import io.ingot.druid.record.CommitRecord;
import org.apache.flink.core.fs.FSDataOutputStream;
import java.io.IOException;
import io.ingot.core.IngotException;
import io.ingot.druid.record.Intent;
import io.ingot.sink.storage.Location;
import io.ingot.core.Messages;
import io.ingot.druid.publish.Publisher;
import io.ingot.druid.record.Run;
import io.ingot.core.commit.SegmentFile;
import io.ingot.druid.format.SegmentFormat;
import io.ingot.core.partition.Shard;
import io.ingot.core.partition.ShardRouter;
import io.ingot.core.column.SortedShard;
import io.ingot.sink.Target;
/** Druid, for one run: its shard hash, its segment format, and a publisher. */
public record DruidTarget(DruidSettings settings, Run run, Intent intent, Publisher publisher) implements Target {

  @Override
  public ShardRouter router() {
    return settings.partitioning().isRange()
        ? ShardRouter.byRange(settings.schema(), settings.partitioning())
        : new DruidShardHash(settings.schema(), settings.partitioning().dimensions());
  }

  @Override
  public SegmentFile write(Shard shard, SortedShard rows) {
    Location zip = run.folder().child(run.newSegmentPath(shard.window(), shard.index()));
    try {
      long zipped;
      long unzipped;
      try (FSDataOutputStream out = zip.create()) {
        unzipped = new SegmentFormat(settings).write(shard.window(), rows, out);
        zipped = zip.finish(out);
      }
      return new SegmentFile(shard, zip.uri(), zipped, rows.rows(), rows.events(), Staging.details(rows, unzipped));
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
      publisher.publish(run, new CommitRecord(settings.dataSource(), intent, new Staging(settings, run.folder()).segments(commit)));
    } catch (IOException e) {
      throw new IngotException("cannot record the commit in " + run.folder() + ": " + Messages.cause(e), e);
    }
  }
}
