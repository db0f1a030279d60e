package io.ingot.pinot;

import static java.util.Objects.requireNonNull;

import io.ingot.core.Messages;
import io.ingot.core.Nearest;
import io.ingot.core.partition.PartitionCells;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.partition.ShardRouter;
import io.ingot.core.row.KeyValues;
import io.ingot.core.row.Rows;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Schema;
import io.ingot.core.spec.SpecNode;
import io.ingot.sink.targets.TableSpec;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.pinot.segment.spi.creator.SegmentGeneratorConfig;
import org.apache.pinot.segment.spi.partition.PartitionFunction;
import org.apache.pinot.segment.spi.partition.PartitionFunctionFactory;
import org.apache.pinot.spi.config.table.ColumnPartitionConfig;
import org.apache.pinot.spi.config.table.SegmentPartitionConfig;
import org.apache.pinot.spi.config.table.TableConfig;
import org.apache.pinot.spi.config.table.ingestion.IngestionConfig;
import org.apache.pinot.spi.data.FieldSpec;
import org.apache.pinot.spi.utils.JsonUtils;
import org.apache.pinot.spi.utils.builder.TableNameBuilder;
import org.jspecify.annotations.Nullable;

/** A table's schema and config, as their JSON so that they travel, beside the rows that fill it. */
record PinotTable(String configJson, String schemaJson, Schema rows) implements Serializable {
  /** Refuses a table that the spec's rows do not fit. */
  static PinotTable of(TableSpec table, SpecNode block, String configJson, String schemaJson) {
    PinotTable pinot = new PinotTable(configJson, schemaJson, table.schema());
    SegmentGeneratorConfig generator = block.checked(pinot::generator);
    org.apache.pinot.spi.data.Schema schema = generator.getSchema();
    String time = generator.getTimeColumnName();
    if (time == null || schema.getSpecForTimeColumn(time) == null) {
      throw block.error(
          "needs a table whose segmentsConfig.timeColumnName is one of its schema's dateTimeFieldSpecs");
    }
    Map<String, ColumnType> columns = table.columns(block, Set.of("thetaSketch"));
    if (columns.containsKey(time)) {
      throw block.error(
          "fills the time column "
              + Messages.quote(time)
              + " from the timestampSpec, so it cannot be a dimension or metric too");
    }
    columns.forEach(
        (name, type) -> {
          FieldSpec field = schema.getFieldSpecFor(name.equals(Schema.TIME_COLUMN) ? time : name);
          if (field == null) {
            throw block.error(
                "has no column "
                    + Messages.quote(name)
                    + " in its schema"
                    + Nearest.hint("one", name, schema.getColumnNames()));
          } else if (!PinotValues.fits(type, field)) {
            throw block.error(
                "cannot store the "
                    + type.name().toLowerCase(Locale.ROOT)
                    + " column "
                    + Messages.quote(name)
                    + " as "
                    + field.getDataType());
          }
        });
    for (String name : schema.getPhysicalColumnNames()) {
      if (name.startsWith("$")) {
        throw block.error("has a timestamp index, which is not supported");
      } else if (!name.equals(time) && !columns.containsKey(name)) {
        block.warn(
            "has the column "
                + Messages.quote(name)
                + ", which the spec does not fill, so it is null");
      }
    }
    IngestionConfig ingestion = generator.getTableConfig().getIngestionConfig();
    boolean specReplacesThem = block.get("ignoreIngestionConfig").flag(false);
    if (ingestion != null
        && !specReplacesThem
        && (ingestion.getFilterConfig() != null
            || (ingestion.getTransformConfigs() != null
                && !ingestion.getTransformConfigs().isEmpty()))) {
      throw block.error(
          "has a filterConfig or transformConfigs, which Ingot does not apply; put them in the spec's transformSpec, and set ignoreIngestionConfig to true");
    }
    return pinot;
  }

  TableConfig config() {
    return read(configJson, TableConfig.class);
  }

  org.apache.pinot.spi.data.Schema schema() {
    return read(schemaJson, org.apache.pinot.spi.data.Schema.class);
  }

  /** Without the flag, Pinot leaves inverted indexes for its servers to build. */
  SegmentGeneratorConfig generator() {
    return new SegmentGeneratorConfig(config(), schema(), true);
  }

  String name() {
    return TableNameBuilder.extractRawTableName(config().getTableName());
  }

  private static <T> T read(String json, Class<T> type) {
    try {
      return JsonUtils.stringToObject(json, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Map<String, ColumnPartitionConfig> partitions() {
    SegmentPartitionConfig partitions = config().getIndexingConfig().getSegmentPartitionConfig();
    return partitions == null ? Map.of() : partitions.getColumnPartitionMap();
  }

  /** A shard holds one of the table's partitions, or an even share of one. */
  Partitioning partitioning(Partitioning given, SpecNode block) {
    Map<String, ColumnPartitionConfig> partitions = partitions();
    if (!given.dimensions().isEmpty()) {
      throw block.error(
          "places rows by the table's segmentPartitionConfig, so the partitionsSpec must name no dimension");
    } else if (partitions.isEmpty()) {
      return given;
    }
    String column = partitions.keySet().iterator().next();
    if (partitions.size() > 1
        || rows.indexOf(column) < 0
        || !schema().getFieldSpecFor(column).isSingleValueField()) {
      throw block.error(
          "must be partitioned by one of the spec's dimensions that has one value, and not by "
              + partitions.keySet());
    }
    int count = block.checked(() -> function(column)).getNumPartitions();
    if (given.fixedShards() % count != 0 || count > Partitioning.MAX_SHARDS) {
      throw block.error("has " + count + " partitions, so numShards must be a multiple of that");
    }
    return given.inMultiplesOf(count);
  }

  private PartitionFunction function(String column) {
    ColumnPartitionConfig partition = requireNonNull(partitions().get(column));
    return PartitionFunctionFactory.getPartitionFunction(
        partition.getFunctionName(), partition.getNumPartitions(), partition.getFunctionConfig());
  }

  /** Null if the table has no partitions. */
  @Nullable Partitioner partitioner() {
    return partitions().keySet().stream()
        .findFirst()
        .map(
            column ->
                new Partitioner(
                    new PinotValues(schema().getFieldSpecFor(column)), function(column)))
        .orElse(null);
  }

  ShardRouter router() {
    Partitioner partitioner = partitioner();
    if (partitioner == null) {
      return ShardRouter.EVENLY;
    }
    int partitions = partitioner.function().getNumPartitions();
    PartitionCells cells = new PartitionCells(rows, List.of(partitioner.column()));
    return (plan, bytes, row) -> {
      cells.seek(bytes, row);
      return partitioner.partitionOf(KeyValues.at(cells.type(0), bytes, cells.cell(0, bytes, row)))
          + partitions * Math.floorMod(Rows.hash(bytes, row), plan.shards() / partitions);
    };
  }
}
