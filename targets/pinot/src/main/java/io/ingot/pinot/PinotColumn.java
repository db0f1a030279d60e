package io.ingot.pinot;

import com.google.common.hash.Hasher;
import com.google.common.reflect.Reflection;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.column.ShardColumn;
import io.ingot.core.schema.ColumnType;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.readers.ColumnReader;
import org.jspecify.annotations.Nullable;

/** One column of a shard, as Pinot's segment creator reads it. */
final class PinotColumn {
  private final PinotValues values;
  private final @Nullable ShardColumn source;
  private final boolean isTime;

  /**
   * A text column's dictionary, converted. Pinot hashes each row's value twice, and a String keeps
   * its hash.
   */
  private final Object[] entries;

  private long lastTime = Long.MIN_VALUE;
  private Object lastStoredTime = 0;

  /** Without a source, every row is null. */
  PinotColumn(FieldSpec field, @Nullable ShardColumn source, boolean isTime) {
    values = new PinotValues(field);
    this.source = source;
    this.isTime = isTime;
    if (source != null && source.hasLists() && field.isSingleValueField()) {
      throw values.severalValues();
    }
    entries =
        source != null && source.type() == ColumnType.STRING
            ? IntStream.range(0, source.entries())
                .mapToObj(entry -> values.single(source.text(entry)))
                .toArray()
            : new Object[0];
  }

  private Object valueAt(int row) {
    if (source != null && entries.length > 0) {
      if (values.field().isSingleValueField()) {
        return entries[source.entry(row, 0)];
      }
      return IntStream.range(0, source.count(row))
          .mapToObj(index -> entries[source.entry(row, index)])
          .toArray();
    } else if (source != null && isTime) {
      if (source.bits(row) != lastTime) {
        lastTime = source.bits(row);
        lastStoredTime = values.time(lastTime);
      }
      return lastStoredTime;
    }
    Object value = values.single(source == null ? null : source.value(row));
    return values.field().isSingleValueField() ? value : new Object[] {value};
  }

  /** As Pinot orders the column: a null stands where its default value does. */
  IntComparator order() {
    return source != null && entries.length > 0
        ? source.byEntries((left, right) -> compare(entries[left], entries[right]))
        : (left, right) -> compare(valueAt(left), valueAt(right));
  }

  @SuppressWarnings("unchecked")
  private static int compare(Object left, Object right) {
    return left instanceof byte[] bytes
        ? Arrays.compareUnsigned(bytes, (byte[]) right)
        : ((Comparable<Object>) left).compareTo(right);
  }

  void addTo(Hasher content, int[] order) {
    if (source == null) {
      return;
    }
    for (int entry = 0; entry < entries.length; entry++) {
      ByteSink text = source.bytes(entry);
      content
          .putInt(source.isNullEntry(entry) ? -1 : text.size())
          .putBytes(text.array(), 0, text.size());
    }
    for (int row : order) {
      if (entries.length > 0) {
        for (int i = 0; i < source.count(row); i++) {
          content.putInt(source.entry(row, i) << 1 | (i == 0 ? 1 : 0));
        }
      } else if (source.type() == ColumnType.COMPLEX) {
        content.putBytes(source.bytes(row).toByteArray()).putInt(row);
      } else {
        content.putLong(source.bits(row)).putBoolean(source.isNull(row));
      }
    }
  }

  /**
   * Pinot reads a column twice, and calls only these of the interface's thirty methods. Its
   * statistics cannot take a null, so only the second pass, which fills the null vector, sees any;
   * and that one only for single values.
   */
  ColumnReader reader(int[] order) {
    return Reflection.newProxy(
        ColumnReader.class,
        new InvocationHandler() {
          private int passes;
          private int next;

          @Override
          public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) {
            return switch (method.getName()) {
              case "hasNext" -> next < order.length;
              case "next" -> read(order[next++]);
              case "rewind" -> {
                passes++;
                next = 0;
                yield null;
              }
              case "close" -> null;
              default -> throw new UnsupportedOperationException(method.toString());
            };
          }

          private @Nullable Object read(int row) {
            return passes > 1
                    && values.field().isSingleValueField()
                    && (source == null || source.isNull(row))
                ? null
                : valueAt(row);
          }
        });
  }
}
