package io.ingot.sink;

import static java.util.Objects.requireNonNull;

import io.ingot.core.partition.Shard;
import io.ingot.core.partition.ShardBlock;
import io.ingot.core.partition.WindowKey;
import io.ingot.core.row.Block;
import io.ingot.state.ShardBlockCodec;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Holds a shard's blocks until its window closes, then emits them in a row, and an empty block to
 * end them. No checkpoint barrier or other shard can come between, so the writer needs no state.
 */
final class ShardGatherer extends KeyedProcessFunction<WindowKey, ShardBlock, ShardBlock> {
  private static final long serialVersionUID = 1L;

  private final SinkSettings settings;
  private transient WaitingBlocks<ShardBlock> waiting;
  private transient LongCounter bytesPassed;
  private transient @Nullable Shard lastShard;

  ShardGatherer(SinkSettings settings) {
    this.settings = settings;
  }

  @Override
  public void open(OpenContext context) {
    TaskManagerSlots.note(getRuntimeContext());
    waiting = new WaitingBlocks<>(getRuntimeContext(), new ShardBlockCodec());
    bytesPassed = getRuntimeContext().getLongCounter(SegmentSink.BYTES_BUILT);
  }

  @Override
  public void processElement(ShardBlock block, Context context, Collector<ShardBlock> out)
      throws Exception {
    if (settings.isFull(waiting.bytes())) {
      pass(out);
    }
    waiting.add(block, block.block());
    context.timerService().registerEventTimeTimer(block.shard().window().firingTime());
  }

  @Override
  public void onTimer(long time, OnTimerContext context, Collector<ShardBlock> out)
      throws Exception {
    pass(out);
    out.collect(new ShardBlock(requireNonNull(lastShard), Block.EMPTY));
  }

  private void pass(Collector<ShardBlock> out) throws Exception {
    waiting.drain(
        block -> {
          lastShard = block.shard();
          out.collect(block);
          bytesPassed.add(block.block().length());
        });
  }
}
