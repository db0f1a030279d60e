package io.ingot.core.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Cells;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.field.Numbers;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Schema;
import java.util.Arrays;
import java.util.Locale;
import org.apache.druid.collections.SerializablePair;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.query.aggregation.SerializablePairLongDouble;
import org.apache.druid.query.aggregation.SerializablePairLongFloat;
import org.apache.druid.query.aggregation.SerializablePairLongLong;
import org.apache.druid.query.aggregation.SerializablePairLongString;
import org.jspecify.annotations.Nullable;

/**
 * The earliest or latest value. A state is the time, then the value as a key would hold it, or no
 * value for a null number. At equal times a value beats null, the first is the smallest and the
 * last the largest, so that the order of rows never matters.
 */
final class FirstLastAggregator implements Aggregator.OfTimedValue {
  private static final int TIME = Long.BYTES;

  private final JsonNode json;
  private final ColumnType valueType;
  private final boolean first;
  private final int maxStringBytes;

  FirstLastAggregator(JsonNode json, ColumnType valueType, boolean first) {
    this.json = json;
    this.valueType = valueType;
    this.first = first;
    maxStringBytes = json.path("maxStringBytes").asInt();
  }

  @Override
  public String typeName() {
    return "serializablePairLong"
        + valueType.name().charAt(0)
        + valueType.name().substring(1).toLowerCase(Locale.ROOT);
  }

  @Override
  public Reader reader(FieldRow row) {
    Field field = row.field(json.path("fieldName").asText());
    String timeColumn = json.path("timeColumn").asText(Schema.TIME_COLUMN);
    if (timeColumn.equals(Schema.TIME_COLUMN)) {
      return out -> write(row.time(), field, out);
    }
    Field time = row.field(timeColumn);
    return out -> {
      if (time.isNull()) {
        Cells.writeNull(out);
      } else {
        write(Numbers.metricLong(time), field, out);
      }
    };
  }

  /** Old segments hold a plain number. Its time is the row's. */
  @Override
  public Reader storedReader(Field field, FieldRow row) {
    return out -> {
      if (field.isNull()) {
        Cells.writeNull(out);
      } else {
        write(row.time(), field, out);
      }
    };
  }

  private long noTime() {
    return first ? DateTimes.MAX.getMillis() : DateTimes.MIN.getMillis();
  }

  private void write(long time, Field field, ByteSink out) throws BadValueException {
    if (field.kind() == Field.Kind.OTHER
        && field.toObject() instanceof SerializablePair<?, ?> stored) {
      Field value = new Field(field.name());
      value.set(stored.rhs);
      write((Long) stored.lhs, value, out);
    } else if (field.isNull() && valueType == ColumnType.STRING) {
      Cells.writeNull(out);
    } else if (field.isNull()) {
      Cells.writeHeader(out, TIME);
      out.writeLong(time);
    } else if (valueType == ColumnType.STRING) {
      byte[] text = field.plainText(requireNonNull(field.toObject())).getBytes(UTF_8);
      int length = Math.min(text.length, maxStringBytes);
      while (length < text.length && (text[length] & 0xC0) == 0x80) {
        length--;
      }
      Cells.writeHeader(out, TIME + length);
      out.writeLong(time);
      out.write(text, 0, length);
    } else {
      long number = sortableNumber(field);
      Cells.writeHeader(out, TIME + Long.BYTES);
      out.writeLong(time);
      out.writeLong(Cells.keyBytes(number));
    }
  }

  private long sortableNumber(Field field) throws BadValueException {
    if (valueType == ColumnType.LONG) {
      return Numbers.metricLong(field);
    }
    double value = Numbers.metricDouble(field);
    return Cells.sortable(
        Double.doubleToLongBits(
            valueType == ColumnType.FLOAT ? Numbers.narrow(field, value) : value));
  }

  @Override
  public Accumulator accumulator() {
    return new ObjectAccumulator<byte[]>() {
      @Override
      byte[] merge(byte @Nullable [] best, byte[] state, int from, int length) {
        return best == null || beats(state, from, length, best)
            ? Arrays.copyOfRange(state, from, from + length)
            : best;
      }

      @Override
      long size(byte[] best) {
        return 16L + best.length;
      }

      @Override
      void write(byte[] best, ByteSink out) {
        Cells.write(out, best);
      }
    };
  }

  private boolean beats(byte[] state, int from, int length, byte[] best) {
    int order = Long.compare(Bytes.getLong(state, from), Bytes.getLong(best, 0));
    if (order == 0) {
      if (valueType != ColumnType.STRING && length != best.length) {
        return length > best.length;
      }
      order = Arrays.compareUnsigned(state, from + TIME, from + length, best, TIME, best.length);
    }
    return first ? order < 0 : order > 0;
  }

  @Override
  public Object finish(byte[] state, int from, int length) {
    // With no row to choose, Druid stores a time that loses to every real one.
    long time = length > 0 ? Bytes.getLong(state, from) : noTime();
    if (valueType == ColumnType.STRING) {
      return new SerializablePairLongString(
          time, length == 0 ? null : new String(state, from + TIME, length - TIME, UTF_8));
    }
    boolean isNull = length <= TIME;
    long number = isNull ? 0 : Cells.keyNumber(Bytes.getLong(state, from + TIME));
    double real = Double.longBitsToDouble(Cells.sortable(number));
    return switch (valueType) {
      case LONG -> new SerializablePairLongLong(time, isNull ? null : number);
      case FLOAT -> new SerializablePairLongFloat(time, isNull ? null : (float) real);
      default -> new SerializablePairLongDouble(time, isNull ? null : real);
    };
  }
}
