package io.ingot.core.aggregate;

import io.ingot.core.bytes.Bytes;

/**
 * Hashes items to DataSketches' HLL coupons: 26 bits that pick a register, under 6 bits of rank.
 * The hash is MurmurHash3 x64 128 with the library's seed.
 */
final class HllCoupons {
  static final int ADDRESS_BITS = 26;

  private static final long SEED = 9001;
  private static final long C1 = 0x87c37b91114253d5L;
  private static final long C2 = 0x4cf5ad432745937fL;

  private HllCoupons() {}

  /** The coupon of a range of an array that has slack. */
  static int of(byte[] item, int from, int length) {
    long h1 = SEED;
    long h2 = SEED;
    int at = from;
    int left = length;
    for (; left >= 16; at += 16, left -= 16) {
      h1 = (Long.rotateLeft(h1 ^ scrambleLow(Bytes.getLong(item, at)), 27) + h2) * 5 + 0x52dce729;
      h2 =
          (Long.rotateLeft(h2 ^ scrambleHigh(Bytes.getLong(item, at + 8)), 31) + h1) * 5
              + 0x38495ab5;
    }
    if (left >= 8) {
      h1 ^= scrambleLow(Bytes.getLong(item, at));
      h2 ^= scrambleHigh(Bytes.getPartialLong(item, at + 8, left - 8));
    } else {
      h1 ^= scrambleLow(Bytes.getPartialLong(item, at, left));
    }
    h1 ^= length;
    h2 ^= length;
    h1 += h2;
    h2 = avalanche(h2 + h1);
    h1 = avalanche(h1) + h2;
    h2 += h1;
    int rank = Math.min(Long.numberOfLeadingZeros(h2), 62) + 1;
    return rank << ADDRESS_BITS | (int) h1 & ((1 << ADDRESS_BITS) - 1);
  }

  private static long scrambleLow(long word) {
    return Long.rotateLeft(word * C1, 31) * C2;
  }

  private static long scrambleHigh(long word) {
    return Long.rotateLeft(word * C2, 33) * C1;
  }

  private static long avalanche(long state) {
    long mixed = (state ^ state >>> 33) * 0xff51afd7ed558ccdL;
    mixed = (mixed ^ mixed >>> 33) * 0xc4ceb9fe1a85ec53L;
    return mixed ^ mixed >>> 33;
  }
}
