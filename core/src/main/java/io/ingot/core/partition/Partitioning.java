package io.ingot.core.partition;

import java.io.Serializable;
import java.util.List;

/**
 * How each window is cut into shards: Druid's {@code partitionsSpec}.
 *
 * @param dimensions what is hashed or ranged; for a hash, none means the time and all dimensions
 * @param fixedShards the number of shards, or 0 to derive it from the rows
 * @param targetRows rolled-up rows for each shard, where the number is derived
 * @param multiple what a derived number is rounded up to
 */
public record Partitioning(
    Kind kind, List<String> dimensions, int fixedShards, int targetRows, int multiple)
    implements Serializable {
  /** Druid numbers the segments of one interval with a short. */
  public static final int MAX_SHARDS = 32_767;

  public static final int DEFAULT_TARGET_ROWS = 5_000_000;

  /** The ways to place rows. */
  public enum Kind {
    HASHED,
    /** A range of one dimension, which Druid describes in its own way. */
    SINGLE_DIM,
    RANGE
  }

  public Partitioning {
    dimensions = List.copyOf(dimensions);
  }

  public Partitioning(Kind kind, List<String> dimensions, int fixedShards, int targetRows) {
    this(kind, dimensions, fixedShards, targetRows, 1);
  }

  public Partitioning inMultiplesOf(int count) {
    return new Partitioning(kind, dimensions, fixedShards, targetRows, count);
  }

  public boolean isRange() {
    return kind != Kind.HASHED;
  }
}
