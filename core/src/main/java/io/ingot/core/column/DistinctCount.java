package io.ingot.core.column;

import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;
import org.jspecify.annotations.Nullable;

/** Estimates how many values some dictionaries hold together, to about 1% and in at most 32 KB. */
public final class DistinctCount {
  private static final int LOG_BUCKETS = 16;

  private final HllSketch sketch;

  public DistinctCount() {
    this(new HllSketch(LOG_BUCKETS, TgtHllType.HLL_4));
  }

  private DistinctCount(HllSketch sketch) {
    this.sketch = sketch;
  }

  /** The sketch would skip null and empty text, which a dictionary counts. */
  public void add(@Nullable String value) {
    sketch.update(value == null ? "null" : "=" + value);
  }

  public DistinctCount plus(DistinctCount other) {
    Union union = new Union(LOG_BUCKETS);
    union.update(sketch);
    union.update(other.sketch);
    return new DistinctCount(union.getResult(TgtHllType.HLL_4));
  }

  public long estimate() {
    return Math.round(sketch.getEstimate());
  }
}
