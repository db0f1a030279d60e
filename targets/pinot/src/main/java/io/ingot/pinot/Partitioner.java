package io.ingot.pinot;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import java.io.Serializable;
import org.apache.pinot.segment.spi.partition.PartitionFunction;
import org.apache.pinot.spi.data.FieldSpec;
import org.jspecify.annotations.Nullable;

/** A table's partition function, on the column that it is partitioned by. */
record Partitioner(PinotValues values, PartitionFunction function) implements Serializable {
  String column() {
    return values.field().getName();
  }

  int partitionOf(@Nullable Object value) {
    Object stored = values.single(value);
    try {
      return function.getPartition(FieldSpec.getStringValue(stored));
    } catch (NumberFormatException e) {
      throw new IngotException(
          "the partition function "
              + function.getName()
              + " cannot take "
              + Messages.quote(stored.toString())
              + " in "
              + Messages.quote(column()));
    }
  }

  /** Whether the function takes the default value that stands for null. */
  boolean takesNull() {
    try {
      partitionOf(null);
      return true;
    } catch (IngotException e) {
      return false;
    }
  }
}
