package io.ingot.core.partition;

import io.ingot.core.row.Block;

/** Rolled-up rows on their way to the sink. */
public record ShardBlock(Shard shard, Block block) {}
