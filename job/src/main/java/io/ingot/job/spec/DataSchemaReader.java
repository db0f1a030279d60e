package io.ingot.job.spec;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.audit.BadRowLimit;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.field.Lookups;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.schema.Schema;
import io.ingot.core.spec.SpecNode;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.TimeColumn;
import io.ingot.druid.DruidSettings;
import io.ingot.druid.record.Intent;
import io.ingot.job.OtherTable;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.parse.KafkaColumns;
import io.ingot.job.parse.ReadSpec;
import io.ingot.sink.table.TableSpec;
import io.ingot.sink.table.TargetKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.druid.common.utils.IdUtils;
import org.apache.druid.query.filter.DimFilter;
import org.jspecify.annotations.Nullable;

/** Reads {@code dataSchema}, and the parts of {@code tuningConfig} that every kind of spec has. */
final class DataSchemaReader {
  final Bucketing bucketing;
  final Schema schema;
  final TimeColumn time;
  private final SpecNode data;
  private final SpecNode tuning;
  private final SpecNode target;
  private final SpecContext context;

  DataSchemaReader(SpecNode spec, SpecContext context) {
    this.context = context;
    data = spec.require("dataSchema");
    tuning = spec.get("tuningConfig");
    target = spec.get("target");
    SpecNode granularity = data.get("granularitySpec");
    bucketing = GranularityReader.read(granularity);
    time = FormatReader.timeColumn(either("timestampSpec"), bucketing);
    schema =
        SchemaReader.read(
            dataSource(data.require("dataSource")),
            either("dimensionsSpec"),
            data.get("metricsSpec"),
            time,
            granularity.get("rollup").flag(true));
  }

  /** Newer specs hold these beside the parser, not in it. */
  private SpecNode either(String key) {
    SpecNode inParser = data.get("parser").get("parseSpec").get(key);
    if (data.get(key).exists() && inParser.exists()) {
      data.get(key).warn("is ignored, as the parseSpec has its own");
    }
    return inParser.exists() || !data.get(key).exists() ? inParser : data.get(key);
  }

  /** Only an {@code index_hadoop} spec is strict. Druid prints "no limit" as the largest int. */
  BadRowLimit badRowLimit(boolean strict) {
    boolean ignoresAll = tuning.get("ignoreInvalidRows").flag(false);
    int limit =
        tuning
            .get("maxParseExceptions")
            .number(strict && !ignoresAll ? 0 : Integer.MAX_VALUE, 0, Integer.MAX_VALUE);
    if (!strict && tuning.get("reportParseExceptions").flag(false)) {
      return BadRowLimit.of(0);
    } else if (limit < Integer.MAX_VALUE) {
      return BadRowLimit.of(limit);
    }
    return ignoresAll ? BadRowLimit.ANY : BadRowLimit.DEFAULT;
  }

  ReadSpec readSpec(
      InputFormat format,
      @Nullable KafkaColumns columns,
      Partitioning partitioning,
      BadRowLimit badRows) {
    SpecNode transform = data.get("transformSpec");
    return new ReadSpec(
        format,
        columns,
        time,
        transforms(transform.get("transforms")),
        filter(transform.get("filter"), context.lookups()),
        context.lookups(),
        schema,
        bucketing,
        partitioning,
        badRows);
  }

  JobSpec jobSpec(
      ReadSpec read,
      boolean numbered,
      BatchInput input,
      @Nullable StreamSpec stream,
      Intent intent,
      Destination destination) {
    DruidSettings druid =
        new DruidSettings(
            dataSource(data.require("dataSource")),
            schema,
            bucketing,
            time,
            read.partitioning(),
            IndexSpecReader.read(tuning.get("indexSpec")),
            tuning.get("forceExtendableShardSpecs").flag(false) || numbered,
            ProjectionsReader.read(data.get("projections"), schema, bucketing));
    boolean streams =
        stream != null || (intent.append() && read.format() instanceof InputFormat.Maps);
    OtherTable other = other(druid, streams, intent);
    return new JobSpec(
        other == null
            ? read
            : read.placedBy(other.writer().partitioning(), other.writer().limits()),
        druid,
        ViewsReader.read(data.get("views"), druid, streams, !intent.append()),
        other,
        input,
        stream,
        intent,
        destination,
        canonical(data.json()) + " " + intent.append() + KeptSpecs.identitySuffix(data.json()));
  }

  /** The same text whatever the order of the keys. */
  private static String canonical(JsonNode json) {
    try {
      return JsonMapper.builder()
          .enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
          .build()
          .writeValueAsString(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Map<String, String> transforms(SpecNode list) {
    Map<String, String> transforms = new HashMap<>();
    for (SpecNode node : list.list()) {
      node.get("type").choice("expression", List.of("expression"));
      SpecNode expression = node.require("expression");
      expression.checked(() -> context.lookups().expression(expression.text()));
      if (transforms.put(node.require("name").text(), expression.text()) != null) {
        throw node.error("defines " + Messages.quote(node.get("name").text()) + " a second time");
      }
    }
    return Map.copyOf(transforms);
  }

  static @Nullable String filter(SpecNode node, Lookups lookups) {
    if (!node.exists()) {
      return null;
    }
    DimFilter filter = DruidParts.read(node, lookups.reader(DimFilter.class));
    node.checked(() -> new FieldRow(Field::new).condition(filter));
    return node.json().toString();
  }

  /** The name becomes a folder, so beyond Druid's rules it has no backslash and no outer space. */
  static String dataSource(SpecNode node) {
    String name = node.checked(() -> IdUtils.validateId("dataSource", node.text()));
    if (name.contains("\\") || !name.equals(name.strip())) {
      throw node.error("must not hold a backslash, or start or end with a space");
    }
    return name;
  }

  private @Nullable OtherTable other(DruidSettings table, boolean streams, Intent intent) {
    String type =
        (target.exists() ? target.require("type") : target)
            .choice("druid", List.of("druid", "pinot", "hive"));
    if (type.equals("druid")) {
      return null;
    }
    if (data.get("views").exists()
        || !table.projections().isEmpty()
        || (intent.append() && !streams)
        || !intent.dropIntervals().isEmpty()) {
      throw target.error(type + " takes no views, projections, appendToExisting or dropExisting");
    }
    try {
      return new OtherTable(
          type,
          TargetKind.named(type)
              .plan(
                  new TableSpec(
                      table.dataSource(),
                      schema,
                      bucketing,
                      time,
                      table.partitioning(),
                      streams,
                      context.files()),
                  target),
          target.json());
    } catch (IOException e) {
      throw new IngotException(Messages.cause(e), e);
    }
  }
}
