package io.ingot.pinot;

import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.schema.ColumnLimit;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Metric;
import io.ingot.core.schema.NumberRange;
import io.ingot.core.schema.Schema;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.data.FieldSpec.DataType;
import org.apache.pinot.spi.utils.JsonUtils;
import org.apache.pinot.spi.utils.TimeUtils;
import org.jspecify.annotations.Nullable;

/** Says what a table's columns can hold, so that the parser can turn away the rest. */
final class PinotLimits {
  private PinotLimits() {}

  /** By the names that the columns have in the spec. */
  static Map<String, ColumnLimit> of(PinotTable table) {
    SegmentGeneratorConfig config = table.generator();
    Map<String, ColumnLimit> limits = new HashMap<>();
    limits.put(Schema.TIME_COLUMN, ofTime(config));
    for (Dimension dimension : table.rows().dimensions()) {
      FieldSpec field = config.getSchema().getFieldSpecFor(dimension.name());
      Partitioner partitioner = table.partitioner();
      limits.put(
          dimension.name(),
          partitioner != null && partitioner.column().equals(dimension.name())
              ? limit(field, partitioner.takesNull(), partitioner::partitionOf)
              : limit(field, true, conversion(dimension.type(), field)));
    }
    for (Metric metric : table.rows().metrics()) {
      limits.put(
          metric.name(), limit(config.getSchema().getFieldSpecFor(metric.name()), true, null));
    }
    return limits;
  }

  private static ColumnLimit limit(
      FieldSpec field, boolean nullable, ColumnLimit.@Nullable Conversion conversion) {
    NumberRange range =
        switch (field.getDataType()) {
          case BOOLEAN -> NumberRange.BOOLEAN;
          case INT -> NumberRange.signed(Integer.SIZE);
          case FLOAT -> NumberRange.FLOAT;
          default -> NumberRange.ANY;
        };
    return new ColumnLimit(
        (field.isSingleValueField() ? "" : "a list of ") + field.getDataType() + " in Pinot",
        range,
        !field.isSingleValueField(),
        nullable,
        conversion);
  }

  /** Null where every value in range converts. */
  private static ColumnLimit.@Nullable Conversion conversion(ColumnType type, FieldSpec field) {
    PinotValues values = new PinotValues(field);
    if (field.getDataType() == DataType.JSON) {
      return value -> {
        try {
          requireNonNull(JsonUtils.stringToJsonNode(value.toString()));
        } catch (IOException e) {
          throw values.cannotHold(value);
        }
      };
    }
    return field.getDataType() == DataType.BIG_DECIMAL
            || (type == ColumnType.STRING && field.getDataType() != DataType.STRING)
        ? values::single
        : null;
  }

  private static ColumnLimit ofTime(SegmentGeneratorConfig config) {
    FieldSpec field = config.getSchema().getFieldSpecFor(config.getTimeColumnName());
    PinotValues values = new PinotValues(field);
    boolean checksYear = config.isSegmentTimeValueCheck();
    return limit(
        field,
        false,
        value -> {
          long millis = (Long) value;
          if (checksYear && !TimeUtils.timeValueInValidRange(millis)) {
            throw new IngotException(
                "the column "
                    + Messages.quote(field.getName())
                    + " cannot hold the time "
                    + DateTimes.utc(millis)
                    + ", as Pinot takes only the years 1971 to 2070");
          }
          values.time(millis);
        });
  }
}
