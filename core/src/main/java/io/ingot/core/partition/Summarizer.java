package io.ingot.core.partition;

import io.ingot.core.bytes.KeyHash;
import io.ingot.core.row.Rows;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.Window;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sums up the rows that one parser has read, window by window, and numbers those windows. */
public final class Summarizer {
  /** A shard's size is then off by about 3%. */
  private static final double SAMPLES_PER_SHARD = 1024;

  private static final int BYTES_PER_WINDOW = 400;
  private static final int BYTES_PER_KEY = 16;
  private static final int BYTES_PER_SKETCH = 1 << 14;
  private static final int BYTES_PER_SAMPLE = 200;

  /** An id takes about three bytes, so this many weigh as much as a usual row. */
  private static final int IDS_PER_ROW = 32;

  private final boolean rollup;
  private final boolean estimates;
  private final long sampleBelow;
  private final PartitionCells cells;
  private final List<WindowSummary> summaries = new ArrayList<>();
  private final Map<Window, Integer> tags = new HashMap<>();
  private long rowNumber;
  private long bytes;
  private long firstFiringTime = Long.MAX_VALUE;
  private @Nullable Window lastWindow;
  private int lastTag;

  /** Parsers need different seeds, so that without rollup their equal rows are sampled apart. */
  public Summarizer(Schema schema, Partitioning partitioning, long seed) {
    rollup = schema.rollup();
    estimates = rollup && partitioning.fixedShards() == 0;
    sampleBelow =
        partitioning.isRange()
            ? (long) (SAMPLES_PER_SHARD / partitioning.targetRows() * 0x1p63)
            : 0;
    cells = new PartitionCells(schema, partitioning.dimensions());
    rowNumber = KeyHash.mix(seed);
  }

  /** A small number for a window, good until the next {@link #drain}. */
  @SuppressWarnings("ReferenceEquality") // the same object comes row after row
  public int tag(Window window) {
    if (window != lastWindow) {
      lastTag = tags.computeIfAbsent(window, this::open);
      lastWindow = window;
    }
    return lastTag;
  }

  private int open(Window window) {
    summaries.add(new WindowSummary(window));
    bytes += BYTES_PER_WINDOW;
    firstFiringTime = Math.min(firstFiringTime, window.firingTime());
    return summaries.size() - 1;
  }

  public Window window(int tag) {
    return summaries.get(tag).window();
  }

  /** When the first of the windows closes, or Long.MAX_VALUE if there is none. */
  public long firstFiringTime() {
    return firstFiringTime;
  }

  public int windows() {
    return summaries.size();
  }

  /** Counts the row at the start of an array. A key that is known to repeat adds no more. */
  public void add(int tag, byte[] row, long keyHash, boolean mayBeNew) {
    WindowSummary summary = summaries.get(tag);
    summary.addEvents(Rows.events(row, 0));
    if (!mayBeNew) {
      return;
    }
    if (estimates) {
      summary.addKey(keyHash);
      bytes += summary.events() <= BYTES_PER_SKETCH / BYTES_PER_KEY ? BYTES_PER_KEY : 0;
    }
    if (sampleBelow > 0) {
      long rank = (rollup ? keyHash : KeyHash.mix(keyHash + rowNumber++)) >>> 1;
      if (rank < sampleBelow) {
        summary.addSample(rank, cells.rangeKey(row, 0));
        bytes += BYTES_PER_SAMPLE;
      }
    }
  }

  /**
   * Counts an id in a row's bitmap, by a hash of both. A fixed share of them count as rows, so that
   * few rows with huge bitmaps get many shards.
   */
  public void addId(int tag, long hash) {
    if (estimates && KeyHash.mix(hash) % IDS_PER_ROW == 0) {
      summaries.get(tag).addKey(hash);
    }
  }

  /** Likewise for a stored bitmap. Of several with one key, the largest counts. */
  public void addStoredIds(int tag, long keyHash, long count) {
    for (long i = 1; estimates && i <= count / IDS_PER_ROW; i++) {
      summaries.get(tag).addKey(keyHash + i);
    }
  }

  /** Rough bytes of heap. */
  public long bytes() {
    return bytes;
  }

  public void drain(Consumer<WindowSummary> output) {
    summaries.forEach(output);
    summaries.clear();
    tags.clear();
    lastWindow = null;
    bytes = 0;
    firstFiringTime = Long.MAX_VALUE;
  }
}
