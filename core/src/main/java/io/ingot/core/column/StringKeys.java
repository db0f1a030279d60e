package io.ingot.core.column;

import io.ingot.core.bytes.Bytes;
import io.ingot.core.scratch.ByteStrings;
import io.ingot.core.scratch.IntArray;
import io.ingot.core.scratch.LongArray;
import io.ingot.core.scratch.Scratch;

/** Sort keys for byte strings: seven bytes to a level, above a byte that says how many are left. */
final class StringKeys implements RadixSorter.Keys {
  private static final int BYTES_PER_LEVEL = 7;

  private final ByteStrings strings;
  private final boolean utf16Order;

  private StringKeys(ByteStrings strings, boolean utf16Order) {
    this.strings = strings;
    this.utf16Order = utf16Order;
  }

  /** The strings' indexes in order: of unsigned bytes, or for UTF-8 text in Java's order. */
  static IntArray sort(Scratch scratch, ByteStrings strings, boolean utf16Order) {
    return RadixSorter.sort(scratch, strings.count(), new StringKeys(strings, utf16Order));
  }

  @Override
  public void load(int level, IntArray items, int from, int to, LongArray keys) {
    int skipped = level * BYTES_PER_LEVEL;
    for (int i = from; i < to; i++) {
      int item = items.get(i);
      int left = Math.min(strings.length(item) - skipped, BYTES_PER_LEVEL + 1);
      long word =
          strings.bytes().getLong(strings.start(item) + skipped)
              & ~(-1L << (Math.min(left, BYTES_PER_LEVEL) << 3));
      keys.set(i, Long.reverseBytes(utf16Order ? inUtf16Order(word) : word) | left);
    }
  }

  /**
   * Java puts U+E000 to U+FFFF after the characters above them. Those start with 0xEE or 0xEF in
   * UTF-8, which become 0xFE and 0xFF here.
   */
  private static long inUtf16Order(long word) {
    long others = (word & ~Bytes.LOW_BITS) ^ 0xEEEEEEEEEEEEEEEEL;
    long matching = ~(((others & ~Bytes.HIGH_BITS) + ~Bytes.HIGH_BITS) | others) & Bytes.HIGH_BITS;
    return word | matching >>> 3;
  }

  @Override
  public boolean isLast(int level, long key) {
    return (key & 0xFF) <= BYTES_PER_LEVEL;
  }
}
