package io.ingot.core.partition;

import io.ingot.core.time.Window;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;
import org.apache.druid.segment.data.SafeWritableMemory;

/** What the planner needs to know about some of a window's rows. Summaries of a window merge. */
public final class WindowSummary {
  /** Estimates are off by about 0.8%. */
  private static final int LG_K = 14;

  private static final int MAX_SAMPLES = 1 << 16;

  private final Window window;
  private final Union keys = new Union(LG_K);

  /** The keys with the smallest hashes. Equal rows hash alike, so it samples rolled-up rows. */
  private final NavigableMap<Long, RangeKey> sample = new TreeMap<>();

  private long events;

  public WindowSummary(Window window) {
    this.window = window;
  }

  /** Restores a summary from its parts. */
  public WindowSummary(Window window, long events, byte[] keySketch, Map<Long, RangeKey> sample) {
    this(window);
    this.events = events;
    this.keys.update(HllSketch.heapify(SafeWritableMemory.wrap(keySketch)));
    this.sample.putAll(sample);
  }

  public Window window() {
    return window;
  }

  /** The number of input rows. */
  public long events() {
    return events;
  }

  public byte[] keySketch() {
    return keys.getResult(TgtHllType.HLL_8).toCompactByteArray();
  }

  public NavigableMap<Long, RangeKey> sample() {
    return Collections.unmodifiableNavigableMap(sample);
  }

  public double distinctKeys() {
    return keys.getEstimate();
  }

  public void addEvents(long more) {
    events += more;
  }

  public void addKey(long hash) {
    keys.update(hash);
  }

  public void addSample(long hash, RangeKey key) {
    sample.put(hash, key);
    if (sample.size() > MAX_SAMPLES) {
      sample.pollLastEntry();
    }
  }

  public void merge(WindowSummary other) {
    events += other.events;
    keys.update(other.keys.getResult(TgtHllType.HLL_8));
    other.sample.forEach(this::addSample);
  }
}
