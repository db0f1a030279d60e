package io.ingot.druid.format;

import io.ingot.core.DruidJson;
import io.ingot.core.column.ShardBuilder;
import io.ingot.core.column.SortedShard;
import io.ingot.core.field.BadValueException;
import io.ingot.core.partition.RowDeriver;
import io.ingot.core.row.BlockBuffers;
import io.ingot.core.row.Combiner;
import io.ingot.core.row.Rows;
import io.ingot.core.schema.Schema;
import io.ingot.core.scratch.Scratch;
import io.ingot.core.time.Window;
import io.ingot.sink.targets.Projection;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.druid.data.input.impl.AggregateProjectionSpec;
import org.apache.druid.segment.AggregateProjectionMetadata;

/** Rolls a segment's stored rows up again, and writes the columns as {@code PROJECTION/COLUMN}. */
final class ProjectionWriter {
  private static final int BLOCK_BYTES = 64 << 10;
  private static final int COMBINER_BYTES = 4 << 20;

  private final Projection projection;
  private final RowDeriver deriver;
  private final ShardBuilder builder;
  private final BlockBuffers blocks;
  private final Combiner combiner;
  private final long firstTime;
  private boolean spoiled;

  ProjectionWriter(Schema base, Projection projection, Window window, Scratch scratch) {
    this.projection = projection;
    firstTime = window.start();
    deriver = new RowDeriver(base, projection.rows());
    builder = new ShardBuilder(projection.rows().schema(), window, scratch);
    blocks = new BlockBuffers(BLOCK_BYTES, Long.MAX_VALUE, (only, block) -> builder.add(block));
    combiner = new Combiner(projection.rows().schema(), COMBINER_BYTES, blocks::add);
  }

  void add(byte[] bytes, int row) {
    if (spoiled) {
      return;
    }
    try {
      deriver.compute(bytes, row, Math.max(firstTime, Rows.time(bytes, row)), firstTime);
      combiner.add(0, deriver.bytes(), 0);
    } catch (BadValueException e) {
      spoiled = true;
    }
  }

  /**
   * A string column of the base keeps its dictionary there. Every base row counts here, so both
   * have the same values and ids.
   *
   * @return nothing if one of its values could not be worked out, as any stand-in might make a
   *     query differ from the base rows
   */
  Optional<AggregateProjectionMetadata> write(TableColumns columns, List<String> baseDimensions)
      throws IOException {
    if (spoiled) {
      return Optional.empty();
    }
    combiner.flush();
    blocks.flush();
    SortedShard rows = builder.sort();
    columns.write(projection.name() + "/", projection.rows().schema(), rows, baseDimensions);
    return Optional.of(
        new AggregateProjectionMetadata(
            DruidJson.read(projection.spec(), AggregateProjectionSpec.class).toMetadataSchema(),
            rows.rows()));
  }
}
