package io.ingot.acceptance.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.unique.IdSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.datasketches.quantiles.DoublesSketch;
import org.apache.druid.collections.SerializablePair;
import org.apache.druid.hll.HyperLogLogCollector;
import org.apache.druid.query.aggregation.datasketches.hll.HllSketchHolder;
import org.apache.druid.query.aggregation.datasketches.theta.SketchHolder;
import org.apache.druid.segment.ColumnValueSelector;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.SimpleAscendingOffset;
import org.apache.druid.segment.column.BaseColumn;
import org.apache.druid.segment.column.BaseColumnHolder;
import org.apache.druid.segment.column.DictionaryEncodedColumn;
import org.apache.druid.segment.index.semantic.DictionaryEncodedStringValueIndex;
import org.apache.druid.segment.nested.NestedCommonFormatColumn;
import org.apache.druid.segment.nested.StructuredData;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.buffer.ImmutableRoaringBitmap;

/** Reads one column with Druid's reader, and checks its dictionary and bitmaps against its rows. */
final class ColumnReader {
  final ObjectNode description = JsonNodeFactory.instance.objectNode();
  final List<Object> values = new ArrayList<>();

  ColumnReader(QueryableIndex index, String name) throws IOException {
    BaseColumnHolder holder = index.getColumnHolder(name);
    description.put("name", name).put("type", holder.getCapabilities().asTypeString());
    try (BaseColumn column = holder.getColumn()) {
      if (column instanceof DictionaryEncodedColumn<?> strings
          && !(holder.getColumnFormat() instanceof NestedCommonFormatColumn.Format)) {
        readStrings(
            strings,
            holder.getIndexSupplier().as(DictionaryEncodedStringValueIndex.class),
            index.getNumRows());
        return;
      }
      SimpleAscendingOffset offset = new SimpleAscendingOffset(index.getNumRows());
      ColumnValueSelector<?> selector = column.makeColumnValueSelector(offset);
      for (; offset.withinBounds(); offset.increment()) {
        values.add(
            holder.getCapabilities().isNumeric() && selector.isNull()
                ? null
                : plain(StructuredData.unwrap(selector.getObject())));
      }
    }
  }

  private <T extends Comparable<? super T>> void readStrings(
      DictionaryEncodedColumn<T> column, DictionaryEncodedStringValueIndex bitmaps, int rows) {
    description.put("multiValue", column.hasMultipleValues()).put("bitmapIndex", bitmaps != null);
    assertThat(column.length()).isEqualTo(rows);
    List<T> dictionary =
        IntStream.range(0, column.getCardinality()).mapToObj(column::lookupName).toList();
    assertThat(dictionary)
        .isSortedAccordingTo(Comparator.nullsFirst(Comparator.naturalOrder()))
        .doesNotHaveDuplicates();
    Map<Integer, Set<Integer>> rowsOfId = new HashMap<>();
    for (int row = 0; row < rows; row++) {
      List<Integer> ids = new ArrayList<>();
      if (column.hasMultipleValues()) {
        column.getMultiValueRow(row).forEach(ids::add);
      } else {
        ids.add(column.getSingleValueRow(row));
      }
      for (int id : ids) {
        rowsOfId.computeIfAbsent(id, key -> new LinkedHashSet<>()).add(row);
      }
      values.add(
          ids.size() == 1
              ? dictionary.get(ids.get(0))
              : ids.stream().map(dictionary::get).toList());
    }
    for (int id = 0; id < dictionary.size(); id++) {
      assertThat(column.lookupId(dictionary.get(id))).isEqualTo(id);
      if (bitmaps != null) {
        List<Integer> set = new ArrayList<>();
        for (IntIterator bits = bitmaps.getBitmap(id).iterator(); bits.hasNext(); ) {
          set.add(bits.next());
        }
        assertThat(set).isEqualTo(List.copyOf(rowsOfId.get(id)));
      }
    }
  }

  private static Object plain(Object value) {
    if (value instanceof DoublesSketch sketch) {
      return sketch.isEmpty()
          ? null
          : Map.of(
              "n",
              sketch.getN(),
              "min",
              sketch.getMinItem(),
              "max",
              sketch.getMaxItem(),
              "median",
              sketch.getQuantile(0.5));
    } else if (value instanceof SerializablePair<?, ?> pair) {
      return JsonNodeFactory.instance
          .objectNode()
          .putPOJO("time", pair.lhs)
          .putPOJO("value", pair.rhs);
    } else if (value instanceof IdSet ids) {
      return ids.count() == 0
          ? List.of()
          : Arrays.stream(new ImmutableRoaringBitmap(ids.bitmap()).toArray())
              .mapToObj(Integer::toUnsignedLong)
              .toList();
    } else if (value instanceof HyperLogLogCollector sketch) {
      return estimate(sketch.estimateCardinality());
    } else if (value instanceof HllSketchHolder sketch) {
      return estimate(sketch.getEstimate());
    }
    return value instanceof SketchHolder sketch ? estimate(sketch.getEstimate()) : value;
  }

  private static Object estimate(double estimate) {
    return estimate == 0 ? null : Map.of("estimate", Math.round(estimate));
  }
}
