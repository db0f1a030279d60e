package io.ingot.pinot;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.ingot.core.column.SortedShard;
import io.ingot.core.commit.Commit;
import io.ingot.core.commit.SegmentFile;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.partition.Shard;
import io.ingot.core.partition.ShardRouter;
import io.ingot.core.schema.ColumnLimit;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.Publisher;
import io.ingot.sink.commit.SegmentPaths;
import io.ingot.sink.commit.StagedFile;
import io.ingot.sink.targets.Target;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Writes the segments of one offline table. */
record PinotTarget(
    PinotTable table,
    Partitioning partitioning,
    Publisher publisher,
    boolean streams,
    SegmentNames names)
    implements Target {
  @Override
  public String type() {
    return PinotFactory.TYPE;
  }

  @Override
  public String name() {
    return table.name();
  }

  @Override
  public ShardRouter router() {
    return table.router();
  }

  @Override
  public Map<String, ColumnLimit> limits() {
    return PinotLimits.of(table);
  }

  @Override
  public SegmentFile write(Location folder, String key, Shard shard, SortedShard rows)
      throws IOException {
    SegmentBuilder builder = new SegmentBuilder(table, rows);
    String name =
        streams
            ? SegmentNames.ofStream(table.name(), shard)
            : names.ofBatch(table.name(), shard, builder.contentHash());
    Location file =
        folder.child(
            SegmentPaths.fresh(shard.window(), shard.index(), key, name + SegmentNames.SUFFIX));
    return Target.writeFile(file, shard, rows, out -> builder.write(name, out));
  }

  @Override
  public List<StagedFile> stage(Location folder, String key, Commit commit) {
    return commit.files().stream()
        .map(
            file ->
                StagedFile.of(
                    file,
                    file.shard().index(),
                    JsonNodeFactory.instance.objectNode().put("crc", file.details())))
        .toList();
  }
}
