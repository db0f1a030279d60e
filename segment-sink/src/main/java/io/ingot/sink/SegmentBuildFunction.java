package io.ingot.sink;

import static java.util.Objects.requireNonNull;

import io.ingot.core.column.ShardBuilder;
import io.ingot.core.commit.SegmentFile;
import io.ingot.core.partition.Shard;
import io.ingot.core.partition.ShardBlock;
import io.ingot.core.partition.WindowKey;
import io.ingot.core.scratch.Scratch;
import io.ingot.io.retry.Failures;
import io.ingot.state.ShardBlockCodec;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Holds a shard's blocks until its window closes, then builds and uploads its file. No checkpoint
 * barrier or other shard can come between, so the builder needs no state. In BATCH, a shard's
 * blocks come together, and go to the builder as they arrive.
 */
final class SegmentBuildFunction extends KeyedProcessFunction<WindowKey, ShardBlock, SegmentFile> {
  private static final long serialVersionUID = 1L;

  private final List<Table> tables;
  private SinkSettings settings;
  private transient WaitingBlocks<ShardBlock> waiting;
  private transient LongCounter bytesBuilt;
  private transient Counter millis;
  private transient @Nullable Build build;

  private record Build(Shard shard, Scratch scratch, ShardBuilder builder, long startNanos) {}

  SegmentBuildFunction(List<Table> tables, SinkSettings settings) {
    this.tables = tables;
    this.settings = settings;
  }

  @Override
  public void open(OpenContext context) {
    settings = settings.inTask(getRuntimeContext());
    waiting = new WaitingBlocks<>(getRuntimeContext(), new ShardBlockCodec());
    bytesBuilt = getRuntimeContext().getLongCounter(SegmentSink.BYTES_BUILT);
    millis = getRuntimeContext().getMetricGroup().addGroup("ingot").counter("buildMillis");
  }

  @Override
  public void processElement(ShardBlock block, Context context, Collector<SegmentFile> out)
      throws Exception {
    if (settings.isFull(waiting.bytes())) {
      Failures.guard(() -> waiting.drain(this::add));
    }
    waiting.add(block, block.block());
    context.timerService().registerEventTimeTimer(block.shard().window().firingTime());
  }

  @Override
  public void onTimer(long time, OnTimerContext context, Collector<SegmentFile> out)
      throws Exception {
    Failures.guard(
        () -> {
          waiting.drain(this::add);
          Build whole = requireNonNull(build);
          out.collect(tables.get(whole.shard.table()).write(whole.shard, whole.builder.sort()));
          millis.inc(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - whole.startNanos));
        });
    close();
  }

  private void add(ShardBlock block) {
    if (build == null) {
      String folder =
          Objects.requireNonNullElse(
              settings.scratchFolder(), System.getProperty("java.io.tmpdir"));
      Scratch scratch = new Scratch(settings.memory().builder(), Path.of(folder));
      ShardBuilder builder =
          new ShardBuilder(
              tables.get(block.shard().table()).schema(), block.shard().window(), scratch);
      build = new Build(block.shard(), scratch, builder, System.nanoTime());
    } else if (!build.shard.equals(block.shard())) {
      throw new IllegalStateException("rows of " + block.shard() + " arrived amid " + build.shard);
    }
    build.builder.add(block.block());
    bytesBuilt.add(block.block().length());
  }

  @Override
  public void close() {
    if (build != null) {
      build.scratch.close();
      build = null;
    }
  }
}
