package io.ingot.unique;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * A growing union of unsigned 32-bit ids. They pile up in a batch, with no search for each, until a
 * flat bit set would be smaller than the batch. So it never takes much more than sixteen bytes for
 * each distinct id.
 */
public final class IdUnion {
  private static final int[] NO_IDS = {};
  private static final int SMALLEST_BATCH_TO_SORT = 1024;
  private static final int COOKIE_WITH_RUNS = 12_347;
  private static final int MAX_IN_ARRAY = 4096;
  private static final int WORDS_IN_CONTAINER = 1024;

  private int[] batch = NO_IDS;
  private int size;
  private long @Nullable [] bits;

  public void add(int id) {
    long[] words = bits;
    if (words != null && id >>> 6 < words.length) {
      words[id >>> 6] |= 1L << id;
      return;
    }
    if (size == batch.length) {
      makeRoom();
    }
    batch[size++] = id;
  }

  private void makeRoom() {
    int lastWord = 0;
    for (int i = 0; i < size; i++) {
      lastWord = Math.max(lastWord, batch[i] >>> 6);
    }
    int words = (lastWord | (WORDS_IN_CONTAINER - 1)) + 1;
    if (words <= size / 2 + (bits == null ? 0 : bits.length)) {
      long[] grown =
          bits == null ? new long[words] : Arrays.copyOf(bits, Math.max(words, bits.length));
      for (int i = 0; i < size; i++) {
        grown[batch[i] >>> 6] |= 1L << batch[i];
      }
      bits = grown;
      size = 0;
    } else if (size >= SMALLEST_BATCH_TO_SORT) {
      dropRepeats();
    }
    if (size * 2L >= batch.length) {
      batch = Arrays.copyOf(batch, Math.max(4, batch.length * 2));
    }
  }

  private void dropRepeats() {
    Arrays.sort(batch, 0, size);
    int kept = Math.min(size, 1);
    for (int i = 1; i < size; i++) {
      if (batch[i] != batch[kept - 1]) {
        batch[kept++] = batch[i];
      }
    }
    size = kept;
  }

  /**
   * Adds a bitmap in Roaring's portable format, read where it lies in a little-endian buffer. No
   * bytes are no ids.
   */
  public void addBitmap(ByteBuffer bitmap) {
    if (!bitmap.hasRemaining()) {
      return;
    }
    int start = bitmap.position();
    boolean hasRuns = bitmap.getChar(start) == COOKIE_WITH_RUNS;
    int containers = hasRuns ? bitmap.getChar(start + 2) + 1 : bitmap.getInt(start + 4);
    int keys = start + (hasRuns ? 4 + (containers + 7) / 8 : 8);
    int at = keys + containers * (hasRuns && containers < 4 ? 4 : 8);
    for (int i = 0; i < containers; i++) {
      int high = bitmap.getChar(keys + 4 * i) << 16;
      int count = bitmap.getChar(keys + 4 * i + 2) + 1;
      if (hasRuns && (bitmap.get(start + 4 + i / 8) >> (i % 8) & 1) != 0) {
        at = addRuns(bitmap, at, high);
      } else if (count > MAX_IN_ARRAY) {
        at = addWords(bitmap, at, high);
      } else {
        for (int end = at + 2 * count; at < end; at += 2) {
          add(high | bitmap.getChar(at));
        }
      }
    }
  }

  private int addRuns(ByteBuffer bitmap, int from, int high) {
    int end = from + 2 + 4 * bitmap.getChar(from);
    for (int at = from + 2; at < end; at += 4) {
      for (int low = bitmap.getChar(at), last = low + bitmap.getChar(at + 2); low <= last; low++) {
        add(high | low);
      }
    }
    return end;
  }

  private int addWords(ByteBuffer bitmap, int from, int high) {
    for (int i = 0; i < WORDS_IN_CONTAINER; i++) {
      addWord((high >>> 6) + i, bitmap.getLong(from + i * Long.BYTES));
    }
    return from + WORDS_IN_CONTAINER * Long.BYTES;
  }

  private void addWord(int index, long word) {
    if (bits != null && index < bits.length) {
      bits[index] |= word;
      return;
    }
    for (long left = word; left != 0; left &= left - 1) {
      add(index << 6 | Long.numberOfTrailingZeros(left));
    }
  }

  /** Rough bytes of heap. */
  public long heapBytes() {
    return 48 + 4L * batch.length + (bits == null ? 0 : 8L * bits.length);
  }

  public RoaringBitmap toBitmap() {
    RoaringBitmap bitmap = bits == null ? new RoaringBitmap() : BitSetUtil.bitmapOf(bits);
    dropRepeats();
    bitmap.addN(batch, 0, size);
    return bitmap;
  }

  /** In Roaring's portable format. */
  public byte[] toBytes() {
    RoaringBitmap bitmap = toBitmap();
    bitmap.runOptimize();
    ByteBuffer bytes =
        ByteBuffer.allocate(bitmap.serializedSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    bitmap.serialize(bytes);
    return bytes.array();
  }
}
