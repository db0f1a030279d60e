package io.ingot.core.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.DistinctValues;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.field.StoredSketch;
import io.ingot.unique.IdSet;
import io.ingot.unique.IdUnion;
import io.ingot.unique.UniqueAggregatorFactory;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/**
 * {@code unique}. An input row's values go to the dictionary, and come back as rows of their own
 * that hold one id each. A state is ids of four bytes, perhaps with repeats; or a Roaring bitmap,
 * padded to an odd length.
 */
public final class DistinctAggregator implements Aggregator.OfSketch {
  private static final int MAX_LISTED = 2048;
  private static final int[] NONE = {};

  private final String fieldName;

  DistinctAggregator(JsonNode json) {
    fieldName = json.path("fieldName").asText();
  }

  @Override
  public String typeName() {
    return UniqueAggregatorFactory.TYPE_NAME;
  }

  @Override
  public Reader reader(FieldRow row) {
    return storedReader(row.field(fieldName), row);
  }

  @Override
  public Reader storedReader(Field field, FieldRow row) {
    DistinctValues values = row.distinctValues();
    Field element = new Field(field.name());
    return out -> {
      StoredSketch stored = StoredSketch.in(field, typeName());
      if (stored != null) {
        values.addStored(IdSet.of(ByteBuffer.wrap(stored.bytes())).count());
        writeBitmap(stored.bytes(), out);
        return;
      }
      List<?> list = field.list();
      if (list == null) {
        add(field, values);
      } else {
        for (Object value : list) {
          element.set(value);
          add(element, values);
        }
      }
      Cells.writeNull(out);
    };
  }

  /**
   * A number counts as its text, so that 7, 7.0 and "7" are one value whatever the input's format.
   */
  private static void add(Field field, DistinctValues values) throws BadValueException {
    if (field.kind() == Field.Kind.TEXT) {
      values.add(field.bytes(), field.start(), field.length());
    } else if (!field.isNull()) {
      Object value = requireNonNull(field.toObject());
      boolean decimal =
          value instanceof BigDecimal || (value instanceof Double real && Double.isFinite(real));
      byte[] text =
          (decimal
                  ? new BigDecimal(value.toString()).stripTrailingZeros().toPlainString()
                  : field.plainText(value))
              .getBytes(UTF_8);
      values.add(text, 0, text.length);
    }
  }

  /** The state of one id. */
  public static void writeId(int id, ByteSink out) {
    Cells.writeHeader(out, Integer.BYTES);
    out.writeInt(id);
  }

  /** Goes through the ids in a state's cell. */
  public static void forEachId(byte[] bytes, int cell, IntConsumer taker) {
    int header = Cells.header(bytes, cell);
    int from = Cells.start(cell, header);
    int length = header == Cells.NULL ? 0 : Cells.length(header);
    if (length % 2 == 0) {
      for (int at = from; at < from + length; at += Integer.BYTES) {
        taker.accept(Bytes.getInt(bytes, at));
      }
    } else if (length > 1) {
      new ImmutableRoaringBitmap(ByteBuffer.wrap(bytes, from, length).slice())
          .forEach((org.roaringbitmap.IntConsumer) taker::accept);
    }
  }

  private static void writeBitmap(byte[] bitmap, ByteSink out) {
    int length = bitmap.length | 1;
    Cells.writeHeader(out, length);
    out.write(bitmap);
    out.writeLowBytes(0, length - bitmap.length);
  }

  private static void addTo(IdUnion union, byte[] state, int from, int length) {
    if (length % 2 == 0) {
      for (int at = from; at < from + length; at += Integer.BYTES) {
        union.add(Bytes.getInt(state, at));
      }
    } else if (length > 1) {
      union.addBitmap(ByteBuffer.wrap(state, from, length).order(ByteOrder.LITTLE_ENDIAN));
    }
  }

  @Override
  public void finish(byte[] state, int from, int length, ByteSink out) {
    if (length > 0) {
      IdUnion union = new IdUnion();
      addTo(union, state, from, length);
      out.write(union.toBytes());
    }
  }

  @Override
  public Accumulator accumulator() {
    return new Unions();
  }

  /** Most groups see few ids, and only list them. */
  private static final class Unions implements Accumulator {
    private int[][] listed = new int[64][];
    private int[] counts = new int[64];
    private @Nullable IdUnion[] unions = new IdUnion[64];

    @Override
    public int open(int group) {
      if (group == counts.length) {
        listed = Arrays.copyOf(listed, group * 2);
        counts = Arrays.copyOf(counts, group * 2);
        unions = Arrays.copyOf(unions, group * 2);
      }
      listed[group] = NONE;
      counts[group] = 0;
      return 32;
    }

    @Override
    public long add(int group, byte[] state, int from, int length) {
      int count = counts[group] + length / Integer.BYTES;
      if (unions[group] != null || length % 2 == 1 || count > MAX_LISTED) {
        return addToUnion(group, state, from, length);
      }
      int before = listed[group].length;
      int[] ids =
          count > before
              ? Arrays.copyOf(listed[group], Math.max(count, Math.max(4, before * 2)))
              : listed[group];
      for (int i = counts[group], at = from; i < count; i++, at += Integer.BYTES) {
        ids[i] = Bytes.getInt(state, at);
      }
      listed[group] = ids;
      counts[group] = count;
      return (long) (ids.length - before) * Integer.BYTES;
    }

    private long addToUnion(int group, byte[] state, int from, int length) {
      IdUnion union = unions[group];
      long before = union == null ? (long) listed[group].length * Integer.BYTES : union.heapBytes();
      if (union == null) {
        union = new IdUnion();
        Arrays.stream(listed[group], 0, counts[group]).forEach(union::add);
        listed[group] = NONE;
        unions[group] = union;
      }
      addTo(union, state, from, length);
      return union.heapBytes() - before;
    }

    @Override
    public void take(int group, ByteSink out) {
      IdUnion union = unions[group];
      if (union != null) {
        writeBitmap(union.toBytes(), out);
      } else if (counts[group] == 0) {
        Cells.writeNull(out);
      } else {
        int count = HllAccumulator.distinct(listed[group], counts[group]);
        Cells.writeHeader(out, count * Integer.BYTES);
        for (int i = 0; i < count; i++) {
          out.writeInt(listed[group][i]);
        }
      }
      unions[group] = null;
      listed[group] = NONE;
    }
  }
}
