package io.ingot.job.file;

import org.jspecify.annotations.Nullable;
import org.apache.parquet.VersionParser;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReader;

/** One column of a row group that has a single value, or none, in each row. */
final class ParquetColumn {
  private final ColumnReader reader;
  private final int present;
  private final ParquetValues values;
  private boolean started;

  ParquetColumn(ColumnDescriptor column, PageReader pages, @Nullable String writer, ParquetValues values) {
    this.values = values;
    reader = new ColumnReaderImpl(column, pages, values, version(writer));
    present = column.getMaxDefinitionLevel();
  }

  /** Parquet works around faults of some old writers. */
  private static VersionParser.@Nullable ParsedVersion version(@Nullable String writer) {
    try {
      return writer == null ? null : VersionParser.parse(writer);
    } catch (VersionParser.VersionParseException | RuntimeException e) {
      return null;
    }
  }

  /** Moves on only now, as the last value may still point into its page. */
  void next() {
    if (started) {
      reader.consume();
    }
    started = true;
    if (reader.getCurrentDefinitionLevel() == present) {
      reader.writeCurrentValueToConverter();
    } else {
      values.setNull();
    }
  }
}
