package io.ingot.pinot;

import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.StagedFile;
import io.ingot.sink.targets.FileSummary;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.examples.Expander;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.pinot.segment.local.segment.index.column.PhysicalColumnIndexContainer;
import org.apache.pinot.segment.local.segment.index.loader.IndexLoadingConfig;
import org.apache.pinot.segment.local.segment.readers.PinotSegmentColumnReader;
import org.apache.pinot.segment.local.segment.store.SegmentLocalFSDirectory;
import org.apache.pinot.segment.spi.ColumnMetadata;
import org.apache.pinot.segment.spi.index.StandardIndexes;
import org.apache.pinot.segment.spi.index.metadata.SegmentMetadataImpl;
import org.apache.pinot.segment.spi.store.SegmentDirectory;
import org.apache.pinot.spi.utils.ReadMode;
import org.jspecify.annotations.Nullable;

/**
 * Reads a segment back for {@code ingot inspect}, with Pinot's readers and without its loader,
 * which looks at the network.
 */
final class SegmentDescriber {
  private SegmentDescriber() {}

  static FileSummary describe(
      Location folder, StagedFile file, boolean hidden, int count, Path temporary)
      throws IOException {
    Location stored = folder.child(file.path());
    Path copy = Files.createTempDirectory(temporary, "ingot-pinot-");
    try (TarArchiveInputStream tar =
        new TarArchiveInputStream(new GZIPInputStream(stored.open(), 64 << 10))) {
      new Expander().expand(tar, copy);
      File segment = copy.resolve(stored.name().replace(SegmentNames.SUFFIX, "")).toFile();
      SegmentMetadataImpl metadata = new SegmentMetadataImpl(segment);
      List<FileSummary.Column> columns = new ArrayList<>();
      List<Map<String, @Nullable Object>> rows =
          Stream.<Map<String, @Nullable Object>>generate(LinkedHashMap::new)
              .limit(Math.min(count, metadata.getTotalDocs()))
              .toList();
      try (SegmentDirectory directory =
              new SegmentLocalFSDirectory(segment, metadata, ReadMode.mmap);
          SegmentDirectory.Reader indexes = directory.createReader()) {
        for (ColumnMetadata column : metadata.getColumnMetadataMap().values()) {
          columns.add(
              new FileSummary.Column(
                  column.getColumnName(),
                  column.getDataType()
                      + (column.isSingleValue() ? "" : "[]")
                      + (column.isSorted() ? ", sorted" : ""),
                  IntStream.range(0, column.getNumIndexes()).mapToLong(column::getIndexSize).sum(),
                  column.hasDictionary() ? Long.valueOf(column.getCardinality()) : null));
          addValues(indexes, column, rows);
        }
      }
      return new FileSummary(
          folder.name(),
          file.interval(),
          "crc " + metadata.getCrc(),
          file.shard(),
          stored.toString(),
          hidden,
          metadata.getTotalDocs(),
          file.bytes(),
          columns,
          rows);
    } catch (Exception e) {
      throw new IngotException("cannot read the segment " + stored + ": " + Messages.cause(e), e);
    } finally {
      Location.of(copy).delete();
    }
  }

  private static void addValues(
      SegmentDirectory.Reader directory,
      ColumnMetadata column,
      List<Map<String, @Nullable Object>> rows)
      throws IOException {
    if (rows.isEmpty()
        || !directory.hasIndexFor(column.getColumnName(), StandardIndexes.forward())) {
      return;
    }
    try (PhysicalColumnIndexContainer indexes =
            new PhysicalColumnIndexContainer(directory, column, new IndexLoadingConfig());
        PinotSegmentColumnReader reader =
            new PinotSegmentColumnReader(
                requireNonNull(indexes.getIndex(StandardIndexes.forward())),
                indexes.getIndex(StandardIndexes.dictionary()),
                indexes.getIndex(StandardIndexes.nullValueVector()),
                column.getMaxNumberOfMultiValues())) {
      for (int row = 0; row < rows.size(); row++) {
        rows.get(row).put(column.getColumnName(), reader.isNull(row) ? null : reader.getValue(row));
      }
    }
  }
}
