package io.ingot.job.file;

import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.conf.Configuration;
import java.util.ArrayList;
import java.util.Arrays;
import io.ingot.core.field.BadValueException;
import java.math.BigDecimal;
import io.ingot.job.parse.BinaryValues;
import io.ingot.core.field.Field;
import io.ingot.job.source.FileSplit;
import java.io.IOException;
import io.ingot.job.parse.InputFormat;
import java.util.LinkedHashMap;
import java.util.List;
import io.ingot.sink.storage.Location;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.RowReader;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.UnionColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;

import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;

/** Reads the stripes that start in a split, and of them only the columns in use. */
final class OrcRecords extends TableRecords {
  private final boolean binaryAsString;
  private @Nullable Field[] columns = {};
  private List<TypeDescription> types = List.of();
  private VectorizedRowBatch batch = new VectorizedRowBatch(0);
  private int inBatch;
  private long row;
  private double share;

  OrcRecords(ReadSpec spec, InputFormat.Orc format, RowReader.Output output) {
    super("ORC", spec, format.flatten(), output);
    binaryAsString = format.binaryAsString();
  }

  @Override
  void scan(FileSplit split) throws IOException {
    try (Reader reader = open(split.file())) {
      TypeDescription schema = reader.getSchema();
      if (schema.getCategory() != TypeDescription.Category.STRUCT) {
        throw new IOException("its schema is " + schema.getCategory().getName() + ", and rows must be structs");
      } else if (schema.getFieldNames().contains("originalTransaction") && schema.getFieldNames().contains("rowId")) {
        throw new IOException("it belongs to a transactional Hive table, whose updates and deletes only Hive can apply");
      }
      types = schema.getChildren();
      columns = schema.getFieldNames().stream().map(fields::offer).toArray(Field[]::new);
      boolean[] included = new boolean[schema.getMaximumId() + 1];
      included[0] = true;
      for (int i = 0; i < columns.length; i++) {
        Arrays.fill(included, types.get(i).getId(), types.get(i).getMaximumId() + 1, columns[i] != null);
      }
      try (RecordReader stripes = reader.rows(reader.options().range(split.start(), split.end() - split.start()).include(included))) {
        readBatches(stripes, schema);
      }
    }
  }

  private void readBatches(RecordReader stripes, TypeDescription schema) throws IOException {
    batch = schema.createRowBatch();
    while (stripes.nextBatch(batch)) {
      row = stripes.getRowNumber() - batch.size;
      for (inBatch = 0; inBatch < batch.size; inBatch++) {
        if (!take()) {
          return;
        }
      }
      share = stripes.getProgress();
    }
    share = 1;
  }

  /** Times without a zone are read as UTC, as they are in text. */
  static Reader open(Location file) throws IOException {
    long length = HadoopStreams.length(file);
    FileSystem only = new FilterFileSystem() {
      @Override public FSDataInputStream open(Path path) throws IOException { return HadoopStreams.open(file); }
    };
    if (length == 0) {
      throw new IOException("it is empty");
    }
    return OrcFile.createReader(new Path("it"),
        OrcFile.readerOptions(new Configuration(false)).filesystem(only).maxLength(length).useUTCTimestamp(true).convertToProlepticGregorian(true));
  }

  @Override
  void readRow() throws BadValueException {
    row++;
    for (int i = 0; i < columns.length; i++) {
      Field field = columns[i];
      if (field != null) {
        set(field, types.get(i), batch.cols[i], inBatch);
      }
    }
  }

  private void set(Field field, TypeDescription type, ColumnVector column, int index) throws BadValueException {
    int at = column.isRepeating ? 0 : index;
    if (!column.noNulls && column.isNull[at]) {
      field.setNull();
      return;
    }
    switch (type.getCategory()) {
      case BOOLEAN -> field.setBoolean(((LongColumnVector) column).vector[at] != 0);
      case BYTE, SHORT, INT, LONG -> field.setLong(((LongColumnVector) column).vector[at]);
      case DATE -> field.setTime(TimeUnit.DAYS.toMillis(((LongColumnVector) column).vector[at]));
      case TIMESTAMP, TIMESTAMP_INSTANT -> field.setTime(((TimestampColumnVector) column).getTime(at));
      case FLOAT -> field.setFloat((float) ((DoubleColumnVector) column).vector[at]);
      case DOUBLE -> field.setDouble(((DoubleColumnVector) column).vector[at]);
      case DECIMAL -> {
        BigDecimal value = ((DecimalColumnVector) column).vector[at].getHiveDecimal().bigDecimalValue();
        field.set(value.setScale(Math.max(value.scale(), type.getScale())));
      }
      case STRING, VARCHAR, CHAR, BINARY -> {
        BytesColumnVector bytes = (BytesColumnVector) column;
        BinaryValues.setBytes(field, bytes.length[at] == 0 ? new byte[0] : bytes.vector[at], bytes.length[at] == 0 ? 0 : bytes.start[at], bytes.length[at],
            binaryAsString || type.getCategory() != TypeDescription.Category.BINARY);
      }
      case UNION -> {
        UnionColumnVector union = (UnionColumnVector) column;
        set(field, type.getChildren().get(union.tags[at]), union.fields[union.tags[at]], at);
      }
      default -> field.set(nested(new Field(field.name()), type, column, at));
    }
  }

  private Object nested(Field element, TypeDescription type, ColumnVector column, int at) throws BadValueException {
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
        String key = element.text();
        set(element, children.get(1), entries.values, i);
        map.put(key, element.toObject());
      } else {
        set(element, children.get(0), ((ListColumnVector) column).child, i);
        list.add(element.toObject());
      }
    }
    return column instanceof MapColumnVector ? map : list;
  }

  @Override long rowNumber() { return row; }

  @Override double share() { return share; }
}
