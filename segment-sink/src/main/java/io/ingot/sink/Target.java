package io.ingot.sink;

import io.ingot.core.column.SortedShard;
import io.ingot.core.commit.Commit;
import io.ingot.core.commit.SegmentFile;
import io.ingot.core.partition.Shard;
import io.ingot.core.partition.ShardRouter;
import java.io.IOException;
import java.io.Serializable;

/** A system that takes segments: how rows map to its shards, files and commits. */
public interface Target extends Serializable {

  /** Places rows as the system's own readers expect them. Each task makes one. */
  ShardRouter router();

  /**
   * Writes a shard to a path that no other attempt uses. The file stays invisible until it is
   * published, and is never renamed or written again.
   */
  SegmentFile write(Shard shard, SortedShard rows) throws IOException;

  /**
   * Makes a commit's files visible, all or none. After a failure it is called again, with the same
   * files or with a new attempt's files for the same rows, and must then add nothing twice.
   */
  void publish(Commit commit) throws IOException;

  /**
   * Called before a job does anything, with the number of the last commit in its state. It fails if
   * later ones were made.
   */
  default void resume(long sequence) throws IOException {}

  /** What gives the state its meaning. State that was saved under another lineage is refused. */
  default String lineage() {
    return "";
  }

  /** Called, maybe more than once, when the input has ended and the last commit is made. */
  default void finish(long sequence) throws IOException {}
}
