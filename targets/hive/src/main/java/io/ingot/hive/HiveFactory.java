package io.ingot.hive;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.field.BadValueException;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.spec.SpecNode;
import io.ingot.io.storage.Location;
import io.ingot.orc.OrcFiles;
import io.ingot.orc.OrcValues;
import io.ingot.sink.commit.StagedFile;
import io.ingot.sink.targets.FileSummary;
import io.ingot.sink.targets.TableSpec;
import io.ingot.sink.targets.Target;
import io.ingot.sink.targets.TargetContext;
import io.ingot.sink.targets.TargetFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** The target {@code hive}: an external table of bucketed ORC files. */
public final class HiveFactory implements TargetFactory {
  static final String TYPE = "hive";

  private static final Pattern BUCKET =
      Pattern.compile("(?:[^/]+=[^/]*/)*run_([0-9a-f]{16})/\\.?\\d{6}_0(\\.inprogress\\.[^/]*)?");

  @Override
  public String type() {
    return TYPE;
  }

  @Override
  public Target plan(TableSpec spec, SpecNode root, TargetContext context) throws IOException {
    SpecNode block = spec.block(root);
    spec.checkOnlyReplaces(block);
    if (spec.streams()) {
      throw block.error(
          "hive takes only a batch: a bucket is one file, and a stream would keep adding to it");
    }
    SpecNode address = root.get("target").get("metastore");
    if (address.exists() && !address.text().matches("thrift://[\\w.-]+:\\d{1,5}/?")) {
      throw address.error("must be an address such as thrift://localhost:9083");
    }
    Metastore metastore = address.exists() ? new Metastore(address.text()) : null;
    String database =
        name(block.get("database"), name(root.get("target").get("database"), "default"));
    String table = name(block.get("table"), spec.name());
    LayoutReader reader =
        new LayoutReader(
            spec, block, metastore == null ? null : metastore.table(database, table).orElse(null));
    HiveLayout layout = reader.read();
    if (spec.role() != TableSpec.Role.ALONE
        && !layout.partitionKeys().stream().allMatch(HiveLayout.PartitionKey::isTime)) {
      throw block.error(
          "can be partitioned only by time in a job with views, or one table would keep rows that another replaces");
    }
    Partitioning given = spec.partitioning();
    if (!given.dimensions().isEmpty()
        || (layout.buckets() > 0
            && given.fixedShards() > 0
            && given.fixedShards() != layout.buckets())) {
      throw block.error(
          "places rows by clusteredBy and buckets, which the partitionsSpec contradicts");
    }
    List<String> bloomFilters =
        block.get("bloomFilters").exists()
            ? block.get("bloomFilters").texts()
            : layout.bucketKeys().stream().map(HiveLayout.Column::name).toList();
    BucketFiles files =
        new BucketFiles(
            layout,
            block.get("compression").choice("ZLIB", List.of("ZLIB", "ZSTD", "SNAPPY", "NONE")),
            bloomFilters.stream()
                .map(name -> reader.column(layout.columns(), name).name())
                .toList());
    return new HiveTarget(
        spec.schema(),
        files,
        layout.buckets() == 0
            ? given
            : new Partitioning(
                Partitioning.Kind.HASHED, List.of(), layout.buckets(), given.targetRows()),
        new HivePublisher(spec.name(), new HiveTable(database, table, layout), metastore));
  }

  private static String name(SpecNode node, String otherwise) {
    String name = node.text(otherwise);
    if (!name.matches("\\w+")) {
      throw node.error("must be letters, digits and underscores, and is " + Messages.quote(name));
    }
    return name.toLowerCase(Locale.ROOT);
  }

  @Override
  public List<FileSummary> inspect(Location root, int rows, Path temporary) throws IOException {
    return FileSummary.ofCommitted(TYPE, root, rows, HiveFactory::describe);
  }

  private static FileSummary describe(Location folder, StagedFile file, boolean hidden, int count) {
    Location stored = folder.child(file.path());
    try (Reader orc = OrcFiles.open(stored);
        RecordReader batches = orc.rows()) {
      TypeDescription schema = orc.getSchema();
      ColumnStatistics[] statistics = orc.getStatistics();
      List<FileSummary.Column> columns = new ArrayList<>();
      for (String name : schema.getFieldNames()) {
        TypeDescription type = schema.getChildren().get(columns.size());
        long bytes =
            IntStream.rangeClosed(type.getId(), type.getMaximumId())
                .mapToLong(id -> statistics[id].getBytesOnDisk())
                .sum();
        columns.add(new FileSummary.Column(name, type.toString(), bytes, null));
      }
      List<Map<String, @Nullable Object>> rows = new ArrayList<>();
      VectorizedRowBatch batch = schema.createRowBatch();
      while (rows.size() < count && batches.nextBatch(batch)) {
        for (int at = 0; at < batch.size && rows.size() < count; at++) {
          rows.add(new OrcValues(false).row(schema, batch, at));
        }
      }
      return new FileSummary(
          folder.name(),
          file.partition(),
          stored.parent().name(),
          file.shard(),
          stored.toString(),
          hidden,
          orc.getNumberOfRows(),
          file.bytes(),
          columns,
          rows);
    } catch (IOException | BadValueException e) {
      throw new IngotException("cannot read " + stored + ": " + Messages.cause(e), e);
    }
  }

  @Override
  public @Nullable String writerOf(String path) {
    Matcher bucket = BUCKET.matcher(path);
    return bucket.matches() ? bucket.group(1) : null;
  }
}
