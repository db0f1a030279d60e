package io.ingot.unique;

import com.fasterxml.jackson.annotation.JsonValue;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * The value of a {@code unique} column: a stored bitmap, which is never copied or changed, or a
 * union of several.
 */
public final class IdSet {
  private final ByteBuffer stored;
  private final @Nullable IdUnion union;

  /** Counting takes a pass, and topN compares a value many times. */
  private long count = -1;

  private IdSet(ByteBuffer stored, @Nullable IdUnion union) {
    this.stored = stored.order(ByteOrder.LITTLE_ENDIAN);
    this.union = union;
  }

  /** Takes a buffer of its own, whose remaining bytes are a portable Roaring bitmap, or none. */
  public static IdSet of(ByteBuffer bitmap) {
    return new IdSet(bitmap, null);
  }

  /** From any form in which Druid hands a value on. Null is the empty set. */
  static IdSet from(@Nullable Object value) {
    if (value instanceof IdSet) {
      return (IdSet) value;
    } else if (value == null) {
      return of(ByteBuffer.allocate(0));
    }
    try {
      byte[] bytes =
          value instanceof byte[] ? (byte[]) value : Base64.getDecoder().decode((String) value);
      if (bytes.length == 0
          || new ImmutableRoaringBitmap(ByteBuffer.wrap(bytes)).serializedSizeInBytes()
              == bytes.length) {
        return of(ByteBuffer.wrap(bytes));
      }
    } catch (RuntimeException e) {
      throw notIds(value);
    }
    throw notIds(value);
  }

  private static IllegalArgumentException notIds(Object value) {
    return new IllegalArgumentException(
        "the aggregator unique reads only columns that Ingot has written for it, and got a "
            + value.getClass().getSimpleName());
  }

  /** May change the left one, as Druid allows. */
  static IdSet union(IdSet left, IdSet right) {
    IdUnion union = left.union == null ? new IdUnion() : left.union;
    if (left.union == null) {
      left.addTo(union);
    }
    right.addTo(union);
    left.count = -1;
    return left.union == null ? new IdSet(left.stored, union) : left;
  }

  public void addTo(IdUnion other) {
    other.addBitmap(bitmap());
  }

  /** In Roaring's portable format, or no bytes. */
  public ByteBuffer bitmap() {
    return union == null ? stored : ByteBuffer.wrap(union.toBytes()).order(ByteOrder.LITTLE_ENDIAN);
  }

  public long count() {
    if (count < 0) {
      count =
          union != null
              ? union.toBitmap().getLongCardinality()
              : stored.hasRemaining()
                  ? new ImmutableRoaringBitmap(stored.duplicate()).getLongCardinality()
                  : 0;
    }
    return count;
  }

  @JsonValue
  public byte[] toBytes() {
    ByteBuffer bitmap = bitmap().duplicate();
    byte[] bytes = new byte[bitmap.remaining()];
    bitmap.get(bytes);
    return bytes;
  }
}
