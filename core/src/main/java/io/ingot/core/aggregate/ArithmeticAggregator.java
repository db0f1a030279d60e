package io.ingot.core.aggregate;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.Messages;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;
import io.ingot.core.field.Expression;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.field.Lookups;
import io.ingot.core.schema.ColumnType;
import java.math.BigInteger;
import java.util.Locale;

/** Counts, sums, minimums and maximums, of a field or an expression. */
final class ArithmeticAggregator implements Aggregator.OfNumber {
  private final JsonNode json;
  private final ColumnType type;
  private final NumberAccumulator.Fold fold;
  private final boolean counts;

  private ArithmeticAggregator(
      JsonNode json, ColumnType type, NumberAccumulator.Fold fold, boolean counts) {
    this.json = json;
    this.type = type;
    this.fold = fold;
    this.counts = counts;
  }

  static Aggregator count(JsonNode json) {
    return new ArithmeticAggregator(json, ColumnType.LONG, NumberAccumulator.Fold.SUM, true);
  }

  static Aggregator of(JsonNode json, ColumnType type, NumberAccumulator.Fold fold) {
    return new ArithmeticAggregator(json, type, fold, false);
  }

  @Override
  public ColumnType type() {
    return type;
  }

  @Override
  public Reader reader(FieldRow row) {
    if (counts) {
      return out -> NumberAccumulator.writeLong(out, 1);
    }
    if (json.hasNonNull("fieldName")) {
      return storedReader(row.field(json.get("fieldName").asText()), row);
    }
    Expression expression =
        Expression.ofNumber(
            json.path("name").asText(),
            Lookups.NONE.expression(json.path("expression").asText()),
            row);
    return out -> {
      expression.evaluate();
      NumberAccumulator.write(expression.result(), type, out);
    };
  }

  @Override
  public Reader storedReader(Field field, FieldRow row) {
    return out -> NumberAccumulator.write(field, type, out);
  }

  @Override
  public void writeNothing(ByteSink out) {
    if (counts) {
      NumberAccumulator.writeLong(out, 0);
    } else {
      Cells.writeNull(out);
    }
  }

  @Override
  public Accumulator accumulator() {
    return new NumberAccumulator(type == ColumnType.LONG, fold);
  }

  @Override
  public long finish(byte[] state, int from, int length) {
    long value = NumberAccumulator.read(state, from, length);
    double real = Double.longBitsToDouble(value);
    boolean fits =
        type == ColumnType.LONG
            ? !NumberAccumulator.hasCarry(length)
            : Double.isFinite(type == ColumnType.FLOAT ? (float) real : real);
    if (!fits) {
      String sum =
          type == ColumnType.LONG
              ? BigInteger.valueOf(Bytes.getLong(state, from + Long.BYTES))
                  .shiftLeft(Long.SIZE)
                  .add(BigInteger.valueOf(value))
                  .toString()
              : String.valueOf(real);
      throw new OverflowException(
          "overflow: a sum in the metric "
              + Messages.quote(json.path("name").asText())
              + " is too large for a "
              + type.name().toLowerCase(Locale.ROOT)
              + " (it is "
              + sum
              + ")"
              + (type == ColumnType.DOUBLE ? "" : "; use doubleSum, or a finer queryGranularity"));
    }
    return value;
  }
}
