package io.ingot.core.column;

import io.ingot.core.bytes.ByteSink;
import io.ingot.core.field.AutoValues;
import io.ingot.core.scratch.ByteStrings;
import io.ingot.core.scratch.IntArray;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.stream.IntStream;
import org.apache.druid.segment.nested.StructuredData;

/** Druid's order of an auto column's values: text, then numbers, then lists and objects. */
final class AutoOrder {
  private AutoOrder() {}

  /** Sorts the values' indexes in place, with the values on the heap meanwhile. */
  static void sort(ByteStrings values, IntArray order) {
    StructuredData[] decoded = new StructuredData[values.count()];
    ByteSink bytes = new ByteSink();
    for (int i = 0; i < decoded.length; i++) {
      bytes.clear();
      values.copyTo(i, bytes);
      decoded[i] = new StructuredData(AutoValues.read(bytes.array(), 0, bytes.size()));
    }
    int[] sorted = IntStream.range(0, decoded.length).map(order::get).toArray();
    IntArrays.mergeSort(sorted, (left, right) -> compare(decoded[left], decoded[right]));
    for (int i = 0; i < sorted.length; i++) {
      order.set(i, sorted[i]);
    }
  }

  /** Druid compares numbers as doubles, which cannot tell large longs apart. */
  private static int compare(StructuredData left, StructuredData right) {
    int sign = left.compareTo(right);
    return sign == 0
            && left.getValue() instanceof Number one
            && right.getValue() instanceof Number other
        ? Long.compare(one.longValue(), other.longValue())
        : sign;
  }
}
