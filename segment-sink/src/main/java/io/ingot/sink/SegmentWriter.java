package io.ingot.sink;

import io.ingot.core.column.ShardBuilder;
import io.ingot.core.commit.SegmentFile;
import io.ingot.core.partition.Shard;
import io.ingot.core.partition.ShardBlock;
import io.ingot.core.scratch.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Builds and uploads one shard at a time, from the runs of blocks that {@link ShardGatherer} emits.
 */
final class SegmentWriter implements CommittingSinkWriter<ShardBlock, SegmentFile> {
  private final List<Table> tables;
  private final SinkSettings settings;
  private final List<SegmentFile> finished = new ArrayList<>();
  private final Counter millis;
  private @Nullable Build build;

  private record Build(Shard shard, Scratch scratch, ShardBuilder builder, long startNanos) {}

  SegmentWriter(List<Table> tables, SinkSettings settings, MetricGroup metrics) {
    millis = metrics.addGroup("ingot").counter("buildMillis");
    this.tables = tables;
    this.settings = settings;
  }

  @Override
  public void write(ShardBlock block, Context context) throws IOException {
    Table table = tables.get(block.shard().table());
    if (build == null) {
      String folder =
          Objects.requireNonNullElse(
              settings.scratchFolder(), System.getProperty("java.io.tmpdir"));
      Scratch scratch = new Scratch(settings.memory().builder(), Path.of(folder));
      build =
          new Build(
              block.shard(),
              scratch,
              new ShardBuilder(table.schema(), block.shard().window(), scratch),
              System.nanoTime());
    } else if (!build.shard.equals(block.shard())) {
      throw new IllegalStateException("rows of " + block.shard() + " arrived amid " + build.shard);
    }
    if (block.block().length() > 0) {
      build.builder.add(block.block());
    } else {
      Build whole = build;
      Failures.guard(() -> finished.add(table.write(whole.shard, whole.builder.sort())));
      millis.inc(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - build.startNanos));
      close();
    }
  }

  @Override
  public void flush(boolean endOfInput) {
    if (build != null) {
      throw new IllegalStateException("a checkpoint arrived amid " + build.shard);
    }
  }

  @Override
  public Collection<SegmentFile> prepareCommit() {
    List<SegmentFile> files = List.copyOf(finished);
    finished.clear();
    return files;
  }

  @Override
  public void close() {
    if (build != null) {
      build.scratch.close();
      build = null;
    }
  }
}
