package io.ingot.core.partition;

import io.ingot.core.row.Block;
import io.ingot.core.time.Window;

/** Rows on their way from a parser to the rollup. A slot is a share of a window's keys, by hash. */
public record SlotBlock(Window window, int slot, Block block) {}
