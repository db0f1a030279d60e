package io.ingot.formats.orc;

import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.input.file.FileSplit;
import io.ingot.input.format.TableRecords;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import io.ingot.orc.OrcFiles;
import io.ingot.orc.OrcValues;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Reads the stripes that start in a split, and of them only the columns in use. */
final class OrcRecords extends TableRecords {
  private final OrcValues values;
  private @Nullable Field[] columns = {};
  private List<TypeDescription> types = List.of();
  private VectorizedRowBatch batch = new VectorizedRowBatch(0);
  private int inBatch;
  private double share;

  OrcRecords(RowSpec spec, OrcFormat format, RowReader.Output output) {
    super("ORC", spec, format.flatten(), output);
    values = new OrcValues(format.binaryAsString(), fields::spoil);
  }

  @Override
  protected void scan(FileSplit split) throws IOException {
    try (Reader reader = OrcFiles.open(split.file()::open, split.file().length())) {
      TypeDescription schema = reader.getSchema();
      if (schema.getCategory() != TypeDescription.Category.STRUCT) {
        throw new IOException(
            "its schema is " + schema.getCategory().getName() + ", and rows must be structs");
      } else if (schema.getFieldNames().contains("originalTransaction")
          && schema.getFieldNames().contains("rowId")) {
        throw new IOException(
            "it belongs to a transactional Hive table, whose updates and deletes only Hive can apply");
      }
      long length = reader.getFileTail().getFileLength();
      for (StripeInformation stripe : reader.getStripes()) {
        requireInside(stripe.getOffset(), length);
      }
      fields.checkColumns(schema.getFieldNames());
      types = schema.getChildren();
      columns = schema.getFieldNames().stream().map(fields::offer).toArray(Field[]::new);
      boolean[] included = new boolean[schema.getMaximumId() + 1];
      included[0] = true;
      for (int i = 0; i < columns.length; i++) {
        Arrays.fill(
            included, types.get(i).getId(), types.get(i).getMaximumId() + 1, columns[i] != null);
      }
      try (RecordReader stripes =
          reader.rows(
              reader
                  .options()
                  .range(split.start(), split.end() - split.start())
                  .include(included))) {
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

  @Override
  protected void readRow() throws BadValueException {
    for (int i = 0; i < columns.length; i++) {
      Field field = columns[i];
      if (field != null) {
        values.set(field, types.get(i), batch.cols[i], inBatch);
      }
    }
  }

  @Override
  protected double share() {
    return share;
  }
}
