package io.ingot.orc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.IngotException;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.BinaryValues;
import io.ingot.core.field.Field;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.UnionColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Sets fields from ORC's vectors, to the values that Druid's ORC reader gives. */
public final class OrcValues {
  private final boolean binaryAsString;
  private final BinaryValues.Spoiler spoiler;

  /** The last date and its text, which rows in order of time share. */
  private long lastDay = Long.MIN_VALUE;

  private byte[] lastDayText = {};

  public OrcValues(boolean binaryAsString, BinaryValues.Spoiler spoiler) {
    this.binaryAsString = binaryAsString;
    this.spoiler = spoiler;
  }

  /** For a file that must have no bad value. */
  public OrcValues(boolean binaryAsString) {
    this(
        binaryAsString,
        (field, flaw) -> {
          throw new IngotException(flaw.reason(), flaw);
        });
  }

  /** One row, for people: a time is text. */
  public Map<String, @Nullable Object> row(TypeDescription schema, VectorizedRowBatch batch, int at)
      throws BadValueException {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (int i = 0; i < batch.cols.length; i++) {
      Field field = new Field(schema.getFieldNames().get(i));
      set(field, schema.getChildren().get(i), batch.cols[i], at);
      row.put(
          field.name(),
          field.isTime() ? Instant.ofEpochMilli(field.timeMillis()).toString() : field.toObject());
    }
    return row;
  }

  public void set(Field field, TypeDescription type, ColumnVector column, int index)
      throws BadValueException {
    int at = column.isRepeating ? 0 : index;
    if (!column.noNulls && column.isNull[at]) {
      field.setNull();
      return;
    }
    switch (type.getCategory()) {
      case BOOLEAN -> field.setBoolean(((LongColumnVector) column).vector[at] != 0);
      case BYTE, SHORT, INT, LONG -> field.setLong(((LongColumnVector) column).vector[at]);
      case DATE -> setDate(field, ((LongColumnVector) column).vector[at]);
      case TIMESTAMP, TIMESTAMP_INSTANT ->
          field.setTime(((TimestampColumnVector) column).getTime(at));
      case FLOAT -> field.setFloat((float) ((DoubleColumnVector) column).vector[at]);
      case DOUBLE -> field.setDouble(((DoubleColumnVector) column).vector[at]);
      case DECIMAL -> {
        BigDecimal value =
            ((DecimalColumnVector) column).vector[at].getHiveDecimal().bigDecimalValue();
        if (BinaryValues.fitsDouble(value)) {
          field.setDouble(value.doubleValue());
        } else {
          field.set(value.setScale(Math.max(value.scale(), type.getScale())));
        }
      }
      case STRING, VARCHAR, CHAR, BINARY -> {
        BytesColumnVector bytes = (BytesColumnVector) column;
        BinaryValues.setBytes(
            field,
            bytes.length[at] == 0 ? new byte[0] : bytes.vector[at],
            bytes.length[at] == 0 ? 0 : bytes.start[at],
            bytes.length[at],
            binaryAsString || type.getCategory() != TypeDescription.Category.BINARY,
            spoiler);
      }
      case UNION -> {
        UnionColumnVector union = (UnionColumnVector) column;
        set(field, type.getChildren().get(union.tags[at]), union.fields[union.tags[at]], at);
      }
      default -> field.set(nested(new Field(field.name()), type, column, at));
    }
  }

  private void setDate(Field field, long day) {
    if (day != lastDay) {
      lastDay = day;
      lastDayText = Bytes.withSlack((LocalDate.ofEpochDay(day) + "T00:00:00.000Z").getBytes(UTF_8));
    }
    field.setTime(TimeUnit.DAYS.toMillis(day), lastDayText);
  }

  private Object nested(Field element, TypeDescription type, ColumnVector column, int at)
      throws BadValueException {
    List<TypeDescription> children = type.getChildren();
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    if (column instanceof StructColumnVector struct) {
      for (int i = 0; i < children.size(); i++) {
        set(element, children.get(i), struct.fields[i], at);
        map.put(type.getFieldNames().get(i), element.toObject());
      }
      return map;
    }
    MultiValuedColumnVector many = (MultiValuedColumnVector) column;
    List<@Nullable Object> list = new ArrayList<>();
    for (int i = (int) many.offsets[at]; i < many.offsets[at] + many.lengths[at]; i++) {
      if (column instanceof MapColumnVector entries) {
        set(element, children.get(0), entries.keys, i);
        Object key = element.toObject();
        set(element, children.get(1), entries.values, i);
        if (key != null) {
          map.put(
              key instanceof byte[] bytes ? new String(bytes, UTF_8) : key.toString(),
              element.toObject());
        }
      } else {
        set(element, children.get(0), ((ListColumnVector) column).child, i);
        list.add(element.toObject());
      }
    }
    return column instanceof MapColumnVector ? map : list;
  }
}
