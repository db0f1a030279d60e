package io.ingot.sink.table;

import io.ingot.core.column.SortedShard;
import io.ingot.core.commit.SegmentFile;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.partition.Shard;
import io.ingot.core.partition.ShardRouter;
import io.ingot.core.schema.ColumnLimit;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One table of a {@link TargetKind}: how its rows are placed, written and made visible. */
public interface TableWriter extends Serializable {
  /** For {@link #address} where no server is told. */
  String NO_SERVER = "deep storage";

  /** Names where commits go, with no secret in it. */
  String address();

  /** How many shards each window gets. */
  Partitioning partitioning();

  /** What its columns can hold, by their names in the spec. The parser turns the rest away. */
  Map<String, ColumnLimit> limits();

  ShardRouter router();

  /**
   * See {@link Target#write}. The key, which is the run's or the stream's own, must be part of the
   * path.
   */
  SegmentFile write(Location folder, String key, Shard shard, SortedShard rows) throws IOException;

  /**
   * See {@link Target#publish}. A batch replaces what its files' intervals or partitions held, and
   * a stream adds. An IOException may pass, and is tried again.
   */
  Landed publish(Location folder, RunName run, List<SegmentFile> files) throws IOException;

  /** Whether a replaced file can go at once, as nothing reads it where it lies. */
  boolean isCopiedByItsServer();

  /**
   * Who commits.
   *
   * @param own a batch's folder for its records, or null for a stream
   */
  record RunName(String key, @Nullable Location own) {}
}
