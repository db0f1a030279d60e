package io.ingot.pinot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.column.ShardColumn;
import io.ingot.core.column.SortedShard;
import io.ingot.core.schema.Schema;
import io.ingot.core.scratch.Scratch;
import io.ingot.io.retry.Failures;
import io.ingot.io.storage.Location;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.pinot.segment.local.segment.creator.ColumnarSegmentCreationDataSource;
import org.apache.pinot.segment.local.segment.creator.impl.SegmentIndexCreationDriverImpl;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.segment.spi.index.metadata.SegmentMetadataImpl;
import org.apache.pinot.spi.data.readers.ColumnReader;

/** Builds one segment with Pinot's own creator, column by column. */
final class SegmentBuilder {
  /** A fifth of the time of the usual level. */
  private static final int DEFLATE_LEVEL = 1;

  private final SegmentGeneratorConfig config;
  private final Map<String, PinotColumn> columns = new TreeMap<>();
  private final int[] order;
  private final Path temporary;

  SegmentBuilder(PinotTable table, SortedShard rows) {
    rows.splitSums(PinotLimits.of(table));
    config = table.generator();
    temporary = rows.scratch().folder();
    Map<String, ShardColumn> sources = ShardColumn.of(table.rows(), rows);
    for (String name : config.getSchema().getPhysicalColumnNames()) {
      boolean isTime = name.equals(config.getTimeColumnName());
      columns.put(
          name,
          new PinotColumn(
              config.getSchema().getFieldSpecFor(name),
              sources.get(isTime ? Schema.TIME_COLUMN : name),
              isTime));
    }
    order =
        ShardColumn.order(
            table.rows(),
            sources,
            rows.rows(),
            config.getColumnSortOrder().stream()
                .filter(
                    name ->
                        columns.containsKey(name)
                            && config.getSchema().getFieldSpecFor(name).isSingleValueField())
                .map(name -> requireNonNull(columns.get(name)).order())
                .toList());
  }

  /** Equal for the same rows under the same schema and indexes. */
  String contentHash() {
    Hasher content =
        Hashing.murmur3_128()
            .newHasher()
            .putString(config.getSchema().toSingleLineJsonString(), UTF_8)
            .putString(config.getTableConfig().getIndexingConfig().toJsonString(), UTF_8)
            .putString(String.valueOf(config.getTableConfig().getFieldConfigList()), UTF_8);
    columns.forEach((name, column) -> column.addTo(content.putString(name, UTF_8), order));
    return content.hash().toString().substring(0, 20);
  }

  /** Writes the tar.gz, leaves the stream open, and returns the segment's CRC. */
  String write(String name, OutputStream out) throws IOException {
    Path folder = Files.createTempDirectory(temporary, "ingot-pinot-");
    try {
      config.setOutDir(folder.toString());
      config.setSegmentName(name);
      Map<String, ColumnReader> readers = new HashMap<>();
      columns.forEach((column, values) -> readers.put(column, values.reader(order)));
      SegmentIndexCreationDriverImpl driver = new SegmentIndexCreationDriverImpl();
      build(driver, readers);
      pack(folder, out);
      return new SegmentMetadataImpl(driver.getOutputDirectory()).getCrc();
    } catch (IOException | IngotException e) {
      throw e;
    } catch (Exception e) {
      throw new IngotException(
          "Pinot cannot build the segment " + name + ": " + Messages.cause(e), e);
    } finally {
      Location.of(folder).delete();
    }
  }

  @SuppressWarnings(
      "NullAway") // columns need no transform pipeline, and Pinot passes null here itself
  private void build(SegmentIndexCreationDriverImpl driver, Map<String, ColumnReader> readers)
      throws Exception {
    try {
      driver.init(config, new ColumnarSegmentCreationDataSource(readers), null, null);
      driver.build();
    } catch (InternalError e) {
      // Pinot maps files before they have their room, and this is what a full disk then causes.
      throw Scratch.failure(temporary, new IOException("the disk is full", e));
    } catch (Exception e) {
      if (Failures.hasCause(e, IOException.class)) {
        throw Scratch.failure(temporary, e);
      }
      throw e;
    }
  }

  private static void pack(Path folder, OutputStream out) throws IOException {
    GzipParameters fast = new GzipParameters();
    fast.setCompressionLevel(DEFLATE_LEVEL);
    fast.setBufferSize(64 << 10);
    try (Stream<Path> files = Files.walk(folder);
        TarArchiveOutputStream tar =
            new TarArchiveOutputStream(
                new BufferedOutputStream(
                    new GzipCompressorOutputStream(CloseShieldOutputStream.wrap(out), fast),
                    64 << 10))) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
      for (Path file : files.skip(1).sorted().toList()) {
        tar.putArchiveEntry(new TarArchiveEntry(file, folder.relativize(file).toString()));
        if (Files.isRegularFile(file)) {
          Files.copy(file, tar);
        }
        tar.closeArchiveEntry();
      }
    }
  }
}
