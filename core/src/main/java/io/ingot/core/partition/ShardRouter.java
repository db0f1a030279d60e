package io.ingot.core.partition;

import io.ingot.core.row.Rows;
import io.ingot.core.schema.Schema;
import java.util.Collections;

/** Says which shard a row belongs in. */
@FunctionalInterface
public interface ShardRouter {
  /** Any even spread, for targets that look for no row in a particular shard. */
  ShardRouter EVENLY = (plan, bytes, row) -> Math.floorMod(Rows.hash(bytes, row), plan.shards());

  int shardOf(ShardPlan plan, byte[] bytes, int row);

  /** Routes by the plan's range boundaries. */
  static ShardRouter byRange(Schema schema, Partitioning partitioning) {
    PartitionCells cells = new PartitionCells(schema, partitioning.dimensions());
    return (plan, bytes, row) -> {
      int found = Collections.binarySearch(plan.boundaries(), cells.rangeKey(bytes, row));
      return found >= 0 ? found + 1 : ~found;
    };
  }
}
