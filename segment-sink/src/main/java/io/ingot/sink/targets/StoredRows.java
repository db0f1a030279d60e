package io.ingot.sink.targets;

import java.io.Closeable;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.druid.query.filter.DimFilter;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/** The rows of a stored segment, opened for reindexing. */
public interface StoredRows extends Closeable {
  int rows();

  List<String> dimensions();

  /** The dimensions, then the metrics. */
  List<String> columns();

  /** The column's type, in Druid's words. */
  String typeOf(String column);

  StoredSchema schema();

  /** Goes through the rows of an interval that pass a filter. */
  void scan(Interval interval, @Nullable DimFilter filter, Visitor visitor);

  /**
   * Takes a reader for each column, and returns what takes a row and says whether it wants another.
   */
  @FunctionalInterface
  interface Visitor {
    BooleanSupplier begin(Function<String, Supplier<@Nullable Object>> columns);
  }
}
