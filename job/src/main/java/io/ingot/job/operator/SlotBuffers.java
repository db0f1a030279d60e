package io.ingot.job.operator;

import io.ingot.core.partition.SlotBlock;
import io.ingot.core.row.BlockBuffers;
import io.ingot.core.row.Combiner;
import io.ingot.core.row.IdRequests;
import io.ingot.core.row.Rows;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.Window;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/** Merges equal keys while that pays, and gathers rows into blocks by window and slot. */
final class SlotBuffers {
  private final int slots;
  private final BlockBuffers blocks;
  private final Combiner combiner;

  /** A row's tag stands for its window. */
  SlotBuffers(
      Schema schema, Tuning tuning, IntFunction<Window> windows, Consumer<SlotBlock> output) {
    slots = tuning.slots();
    blocks = blocks(tuning, slots, windows, output);
    combiner = new Combiner(schema, tuning.memory().combiner(), this::addToBlock);
  }

  /** Buffers whose destinations are {@code tag * slots + slot}. */
  static BlockBuffers blocks(
      Tuning tuning, int slots, IntFunction<Window> windows, Consumer<SlotBlock> output) {
    return new BlockBuffers(
        tuning.blockBytes(),
        tuning.memory().blocks(),
        (destination, block) ->
            output.accept(
                new SlotBlock(windows.apply(destination / slots), destination % slots, block)));
  }

  /**
   * Adds the row at the start of an array, and returns false if it is known to repeat an earlier
   * key.
   */
  boolean add(int tag, byte[] row) {
    return combiner.add(tag, row, 0);
  }

  private void addToBlock(int tag, byte[] bytes, int row) {
    // The hash's high bits pick the slot, as its low bits place the row in the rollup's table.
    blocks.add(
        tag * slots + (int) (Integer.toUnsignedLong(Rows.hash(bytes, row)) * slots >>> 32),
        bytes,
        row);
  }

  /** Whether so many windows make more buffers than an array should have. */
  boolean isCrowded(int windows) {
    return (long) windows * Math.max(slots, IdRequests.PARTITIONS) > 1 << 20;
  }

  /** Afterwards the tags are free again. */
  void flush() {
    combiner.flush();
    blocks.flush();
  }
}
