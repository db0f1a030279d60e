package io.ingot.druid;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.column.SortedShard;
import io.ingot.core.commit.Commit;
import io.ingot.core.commit.SegmentFile;
import io.ingot.core.partition.Shard;
import io.ingot.core.partition.ShardRouter;
import io.ingot.core.time.Window;
import io.ingot.druid.format.SegmentFormat;
import io.ingot.druid.publish.DeepStoragePublisher;
import io.ingot.druid.publish.Descriptors;
import io.ingot.sink.Target;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.joda.time.format.DateTimeFormatter;
import org.joda.time.format.ISODateTimeFormat;

/** Druid: its shard hash, its segment format, and a publisher. */
public final class DruidTarget implements Target {
  private static final long serialVersionUID = 1L;

  /** Without colons, which HDFS does not allow in a path. */
  private static final DateTimeFormatter IN_PATHS = ISODateTimeFormat.basicDateTime().withZoneUTC();

  private final DruidSettings settings;
  private final Location folder;
  private final DeepStoragePublisher publisher;

  /**
   * Creates the target of one run.
   *
   * @param folder the datasource's folder in deep storage
   */
  public DruidTarget(DruidSettings settings, Location folder, DeepStoragePublisher publisher) {
    this.settings = settings;
    this.folder = folder;
    this.publisher = publisher;
  }

  @Override
  public ShardRouter router() {
    return settings.partitioning().isRange()
        ? ShardRouter.byRange(settings.schema(), settings.partitioning())
        : new DruidShardHash(settings.schema(), settings.partitioning().dimensions());
  }

  @Override
  public SegmentFile write(Shard shard, SortedShard rows) throws IOException {
    Window window = shard.window();
    // A folder of its own, because Druid's kill task deletes a local zip's whole folder.
    Location own =
        folder
            .child(IN_PATHS.print(window.start()) + "_" + IN_PATHS.print(window.end()))
            .child(shard.index() + "_" + UUID.randomUUID());
    Location zip = own.child("index.zip");
    try {
      long zipped;
      long unzipped;
      try (FSDataOutputStream out = zip.create()) {
        unzipped = new SegmentFormat(settings).write(window, rows, out);
        zipped = out.getPos();
        out.sync();
      }
      zip.checkSize(zipped);
      List<String> dimensions =
          rows.dimensions().stream().map(column -> column.dimension().name()).toList();
      return new SegmentFile(
          shard,
          zip.uri(),
          zipped,
          rows.rows(),
          rows.events(),
          Descriptors.details(dimensions, unzipped));
    } catch (IOException e) {
      own.discard(e);
      throw new IngotException("cannot write " + zip + ": " + Messages.cause(e), e);
    } catch (RuntimeException e) {
      own.discard(e);
      throw e;
    }
  }

  @Override
  public void publish(Commit commit) {
    try {
      publisher.publish(commit, new Descriptors(settings));
    } catch (IOException e) {
      throw new IngotException("cannot commit in " + folder + ": " + Messages.cause(e), e);
    }
  }
}
