package io.ingot.core.scratch;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Hands out pieces of one mapped file to many arrays, and uses a piece again once it is free. */
final class SharedFile {
  /** Small pieces are cut from mappings of this size, as a process may have only so many. */
  private static final int SLAB = 1 << 20;

  private static final byte[] ZEROS = new byte[16 << 10];

  private final ScratchFile file;
  private final NavigableMap<Integer, Deque<ByteBuffer>> freeBySize = new TreeMap<>();
  private ByteBuffer slab = ByteBuffer.allocate(0);

  SharedFile(ScratchFile file) {
    this.file = file;
  }

  /** A piece that starts with at least so many zeros. */
  ByteBuffer take(int bytes) throws IOException {
    int size = (bytes + Long.BYTES - 1) & -Long.BYTES;
    Map.Entry<Integer, Deque<ByteBuffer>> free = freeBySize.ceilingEntry(size);
    if (free != null && free.getKey() / 2 <= size) {
      ByteBuffer piece = free.getValue().pop();
      if (free.getValue().isEmpty()) {
        freeBySize.remove(free.getKey());
      }
      for (long at = 0; at < size; at += ZEROS.length) {
        piece.put((int) at, ZEROS, 0, (int) Math.min(ZEROS.length, size - at));
      }
      return piece;
    } else if (size > SLAB / 4) {
      return file.extend(size);
    } else if (size > slab.remaining()) {
      slab = file.extend(SLAB);
    }
    ByteBuffer piece = slab.slice(slab.position(), size);
    slab.position(slab.position() + size);
    return piece;
  }

  void free(ByteBuffer piece) {
    freeBySize.computeIfAbsent(piece.capacity(), size -> new ArrayDeque<>()).push(piece);
  }
}
