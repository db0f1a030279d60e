package io.ingot.core.bytes;

/** MurmurHash3 x86 32, which Druid and Hive place rows by. */
public final class Murmur3 {
  private Murmur3() {}

  /** The tail is the bytes after the last whole word, as a little-endian int. */
  public static int hash(byte[] bytes, int from, int length, int tail, int seed) {
    int hash = seed;
    for (int at = from; at + Integer.BYTES <= from + length; at += Integer.BYTES) {
      hash = Integer.rotateLeft(hash ^ scramble(Bytes.getInt(bytes, at)), 13) * 5 + 0xe6546b64;
    }
    hash ^= scramble(tail) ^ length;
    hash = (hash ^ hash >>> 16) * 0x85ebca6b;
    hash = (hash ^ hash >>> 13) * 0xc2b2ae35;
    return hash ^ hash >>> 16;
  }

  private static int scramble(int word) {
    return Integer.rotateLeft(word * 0xcc9e2d51, 15) * 0x1b873593;
  }
}
