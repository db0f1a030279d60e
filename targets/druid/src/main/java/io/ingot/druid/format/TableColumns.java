package io.ingot.druid.format;

import io.ingot.core.aggregate.Aggregator;
import io.ingot.core.aggregate.Aggregators;
import io.ingot.core.column.DictionaryIds;
import io.ingot.core.column.KeyColumn;
import io.ingot.core.column.NumberValues;
import io.ingot.core.column.SortedShard;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Schema;
import java.io.IOException;
import java.util.List;
import org.apache.druid.segment.IndexSpec;

/** Writes the metrics and dimensions of a segment's base table, or of one of its projections. */
record TableColumns(ColumnOutput output, ColumnWriter writer, IndexSpec spec) {
  /**
   * Each part's name starts with the prefix. Dimensions that the parent has go without their
   * dictionary.
   */
  void write(String prefix, Schema schema, SortedShard rows, List<String> inParent)
      throws IOException {
    ComplexColumnWriter complex = new ComplexColumnWriter(output, rows, spec);
    for (int i = 0; i < schema.metrics().size(); i++) {
      String name = prefix + schema.metrics().get(i).name();
      Aggregator aggregator = Aggregators.of(schema.metrics().get(i).factory());
      if (aggregator instanceof Aggregator.OfNumber ofNumber) {
        try (NumberValues numbers = rows.numbers(i, ofNumber)) {
          writer.writeNumbers(name, numbers);
        }
      } else if (aggregator instanceof Aggregator.OfSketch ofSketch) {
        complex.writeSketches(name, i, ofSketch);
      } else {
        complex.writeTimedValues(name, i, (Aggregator.OfTimedValue) aggregator);
      }
    }
    for (KeyColumn column : rows.dimensions()) {
      writeDimension(
          prefix + column.dimension().name(),
          column,
          rows,
          !inParent.contains(column.dimension().name()));
      column.release();
    }
  }

  private void writeDimension(
      String name, KeyColumn column, SortedShard rows, boolean withDictionary) throws IOException {
    ColumnType type = column.dimension().type();
    if (type != ColumnType.STRING && type != ColumnType.AUTO) {
      try (NumberValues numbers = rows.numbers(column)) {
        writer.writeNumbers(name, numbers);
      }
      return;
    }
    try (DictionaryIds ids = rows.ids(column)) {
      if (column.dimension().isSpatial()) {
        new AnySpecColumnWriter(output, rows.scratch(), spec)
            .writeStrings(name, column, ids, withDictionary);
      } else if (type == ColumnType.STRING) {
        writer.writeStrings(name, column, ids, withDictionary);
      } else {
        new AutoColumnWriter(output, rows.scratch(), spec).write(column, ids);
      }
    }
  }
}
