package io.ingot.formats.segments;

import io.ingot.input.file.FileSplit;
import io.ingot.input.format.InputFormat;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Stored segments. A split's range is the time that its segment answers for.
 *
 * @param filter Druid's JSON, or null to read every row
 * @param dimensions the only ones to read, or null for all
 * @param metrics likewise
 */
public record StoredSegmentFormat(
    @Nullable String filter, @Nullable List<String> dimensions, @Nullable List<String> metrics)
    implements InputFormat {
  @Override
  public Records<FileSplit> open(RowSpec spec, RowReader.Output output, Path temporary) {
    return new SegmentRecords(spec, this, output, temporary);
  }

  @Override
  public boolean isSplittable() {
    return false;
  }
}
