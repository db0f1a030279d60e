package io.ingot.sink;

import io.ingot.core.row.Block;
import io.ingot.state.Codec;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * The current key's blocks, in keyed state until their window closes. A map and not a list, because
 * RocksDB reads a list into memory whole.
 */
public final class WaitingBlocks<T> {
  /** Rough heap cost of a block apart from its rows. It also keeps every entry's key distinct. */
  private static final int OVERHEAD = 256;

  private final MapState<Long, T> blocks;
  private final ValueState<Long> bytes;

  public WaitingBlocks(RuntimeContext context, Codec<T> codec) {
    blocks = context.getMapState(new MapStateDescriptor<>("blocks", Types.LONG, codec.typeInfo()));
    bytes = context.getState(new ValueStateDescriptor<>("block-bytes", Types.LONG));
  }

  public long bytes() throws IOException {
    Long held = bytes.value();
    return held == null ? 0 : held;
  }

  public void add(T value, Block block) throws Exception {
    long held = bytes();
    blocks.put(held, value);
    bytes.update(held + block.length() + OVERHEAD);
  }

  /** Hands the blocks over in no set order, and leaves nothing in state. */
  public void drain(Consumer<T> consumer) throws Exception {
    blocks.values().forEach(consumer);
    blocks.clear();
    bytes.clear();
  }
}
