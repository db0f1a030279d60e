package io.ingot.job.spec;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Messages;
import io.ingot.core.field.Expression;
import io.ingot.core.field.Field;
import io.ingot.core.field.FieldRow;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.TimeColumn;
import io.ingot.druid.DruidSettings;
import io.ingot.druid.record.Intent;
import io.ingot.job.UsageException;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.parse.KafkaColumns;
import io.ingot.job.parse.ReadSpec;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.druid.common.utils.IdUtils;
import org.apache.druid.query.filter.DimFilter;
import org.jspecify.annotations.Nullable;

/**
 * Reads an {@code index_hadoop} or Kafka supervisor spec, as leniently as Druid does but never in
 * silence.
 */
public final class SpecReader {
  private static final int MOST_BYTES = 16 << 20;
  private static final int MOST_DEPTH = 200;

  /** They tune Hadoop's memory, spills and housekeeping, and no row depends on them. */
  private static final String[] HADOOP_TUNING = {
    "workingPath",
    "indexSpecForIntermediatePersists",
    "appendableIndexSpec",
    "maxRowsInMemory",
    "maxBytesInMemory",
    "useMaxMemoryEstimates",
    "leaveIntermediate",
    "cleanupOnFailure",
    "overwriteFiles",
    "combineText",
    "useCombiner",
    "rowFlushBoundary",
    "numBackgroundPersistThreads",
    "useExplicitVersion",
    "allowedHadoopPrefix",
    "logParseExceptions",
    "useYarnRMJobStatusFallback",
    "awaitSegmentAvailabilityTimeoutMillis",
    "determinePartitionsSamplingFactor"
  };

  private SpecReader() {}

  /** Reads a file, or throws a {@link UsageException} that names it and the place in it. */
  public static JobSpec read(Location file, Consumer<String> warnings) {
    SpecNode root = new SpecNode(parse(file), "", warnings);
    try {
      JobSpec spec = read(root);
      root.warnUnknownKeys();
      return spec;
    } catch (UsageException e) {
      throw new UsageException(file + ": " + e.getMessage());
    }
  }

  private static JsonNode parse(Location file) {
    JsonFactory factory =
        JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .streamReadConstraints(
                StreamReadConstraints.builder()
                    .maxNestingDepth(MOST_DEPTH)
                    .maxDocumentLength(MOST_BYTES)
                    .build())
            .build();
    try (InputStream in = file.open();
        JsonParser parser = factory.createParser(in)) {
      JsonNode json = new ObjectMapper().readTree(parser);
      if (json == null || parser.nextToken() != null) {
        throw new UsageException(file + " must hold exactly one JSON object");
      }
      return json;
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      // Jackson quotes an unknown token, which may be a password that lost its quotes.
      String cause =
          e.getOriginalMessage()
              .replaceAll("token '[^']*'", "token")
              .replaceAll("(?s) \\((start marker|for \\w+ starting) at.*", "");
      throw new UsageException(
          file
              + (at == null ? "" : ", line " + at.getLineNr() + ", column " + at.getColumnNr())
              + ": not valid JSON: "
              + cause);
    } catch (IOException e) {
      throw new UsageException("cannot read the spec " + file + ": " + Messages.cause(e));
    }
  }

  /** Reads what {@link StreamSpec#withoutConnection} gave. The result cannot reach Kafka. */
  public static JobSpec ofStream(JsonNode kept) {
    ObjectNode json = kept.deepCopy();
    json.withObject("/ioConfig/consumerProperties").put("bootstrap.servers", "");
    return read(new SpecNode(json, "", warning -> {}));
  }

  private static JobSpec read(SpecNode root) {
    root.ignore(
        "id",
        "groupId",
        "resource",
        "context",
        "hadoopCoordinates",
        "hadoopDependencyCoordinates",
        "classpathPrefix");
    boolean streams =
        root.get("type").choice("index_hadoop", List.of("index_hadoop", "kafka")).equals("kafka");
    // A supervisor that Druid has exported holds its parts twice, and Druid reads those in "spec".
    boolean flat = root.json().has("dataSchema") && !(streams && root.json().has("spec"));
    SpecNode spec = flat ? root : root.require("spec");
    spec.ignore("uniqueId", "context");
    SpecNode data = spec.require("dataSchema");
    SpecNode io = spec.require("ioConfig");
    SpecNode tuning = spec.get("tuningConfig");
    String type = streams ? "kafka" : "hadoop";
    io.get("type").choice(type, List.of(type));
    tuning.get("type").choice(type, List.of(type));
    if (streams) {
      root.ignore("dataSchema", "ioConfig", "tuningConfig", "suspended");
    } else {
      tuning.ignore(HADOOP_TUNING);
      if (tuning.get("shardSpecs").json().size() > 0) {
        throw tuning.get("shardSpecs").error("is not supported; use partitionsSpec");
      }
    }
    ReadSpec read = readSpec(data, streams ? io.get("inputFormat") : null, tuning);
    DruidSettings druid =
        new DruidSettings(
            dataSource(data.require("dataSource")),
            read.schema(),
            read.bucketing(),
            read.timeColumn(),
            read.partitioning(),
            IndexSpecReader.read(tuning.get("indexSpec")),
            streams || tuning.get("forceExtendableShardSpecs").flag(false));
    Intent intent =
        streams
            ? new Intent(true, false, null, read.bucketing().segmentGranularity(), List.of())
            : DestinationReader.intent(io, tuning, read.bucketing());
    return new JobSpec(
        read,
        druid,
        streams ? List.of() : InputReader.read(io.require("inputSpec"), read.bucketing()),
        streams ? SupervisorReader.read(spec) : null,
        intent,
        DestinationReader.read(io, tuning),
        canonical(data.json()) + " " + intent.append());
  }

  /** The same text whatever the order of the keys. */
  private static String canonical(JsonNode json) {
    try {
      return JsonMapper.builder()
          .enable(com.fasterxml.jackson.databind.cfg.JsonNodeFeature.WRITE_PROPERTIES_SORTED)
          .build()
          .writeValueAsString(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Only a supervisor spec has a place for an input format, and may use it or a parser. */
  private static ReadSpec readSpec(SpecNode data, @Nullable SpecNode inputFormat, SpecNode tuning) {
    boolean streams = inputFormat != null;
    boolean hasParser =
        inputFormat == null || (!inputFormat.exists() && data.get("parser").exists());
    SpecNode parser = hasParser ? data.require("parser") : data.get("parser");
    parser.get("type").choice("string", List.of("string", "hadoopyString"));
    parser.get("encoding").choice("UTF-8", List.of("UTF-8", "UTF8"));
    SpecNode parse = hasParser ? parser.require("parseSpec") : parser.get("parseSpec");
    KafkaColumns columns = null;
    InputFormat format;
    if (inputFormat == null || hasParser) {
      format =
          streams
              ? FormatReader.recordFormat(parse, "format")
              : FormatReader.format(parse, "format");
    } else {
      columns = SupervisorReader.columns(inputFormat);
      format =
          FormatReader.recordFormat(
              columns == null ? inputFormat : inputFormat.require("valueFormat"), "type");
    }
    SpecNode granularity = data.get("granularitySpec");
    Bucketing bucketing = GranularityReader.read(granularity);
    TimeColumn time = FormatReader.timeColumn(either(parse, data, "timestampSpec"), bucketing);
    Schema schema =
        SchemaReader.read(
            either(parse, data, "dimensionsSpec"),
            data.get("metricsSpec"),
            time,
            granularity.get("rollup").flag(true));
    if (!data.get("projections").list().isEmpty()) {
      throw data.get("projections").error("is not supported");
    }
    SpecNode transform = data.get("transformSpec");
    boolean strict =
        streams
            ? tuning.get("reportParseExceptions").flag(false)
            : !tuning.get("ignoreInvalidRows").flag(false);
    SpecNode limit = tuning.get("maxParseExceptions");
    return new ReadSpec(
        format,
        columns,
        time,
        transforms(transform.get("transforms")),
        filter(transform.get("filter")),
        schema,
        bucketing,
        streams
            ? SupervisorReader.partitioning(tuning)
            : PartitionsReader.read(tuning.get("partitionsSpec"), schema),
        mostBadRows(limit, strict, streams));
  }

  /**
   * Druid exports "no limit" as the largest int, and in a supervisor lets reportParseExceptions
   * win.
   */
  private static long mostBadRows(SpecNode limit, boolean strict, boolean streams) {
    int most = limit.number(strict ? 0 : Integer.MAX_VALUE, 0, Integer.MAX_VALUE);
    return strict && streams ? 0 : most == Integer.MAX_VALUE ? Long.MAX_VALUE : most;
  }

  /** Newer specs hold these beside the parser, not in it. */
  private static SpecNode either(SpecNode parseSpec, SpecNode dataSchema, String key) {
    if (!dataSchema.get(key).exists()) {
      return parseSpec.get(key);
    }
    if (parseSpec.get(key).exists()) {
      dataSchema.get(key).warn("is ignored, as the parseSpec has its own");
      return parseSpec.get(key);
    }
    return dataSchema.get(key);
  }

  private static Map<String, String> transforms(SpecNode list) {
    Map<String, String> transforms = new HashMap<>();
    for (SpecNode node : list.list()) {
      node.get("type").choice("expression", List.of("expression"));
      SpecNode expression = node.require("expression");
      DruidParts.checked(expression, () -> Expression.parse(expression.text()));
      if (transforms.put(node.require("name").text(), expression.text()) != null) {
        throw node.error("defines " + Messages.quote(node.get("name").text()) + " a second time");
      }
    }
    return Map.copyOf(transforms);
  }

  private static @Nullable String filter(SpecNode node) {
    if (!node.exists()) {
      return null;
    }
    DimFilter filter = DruidParts.read(node, DimFilter.class);
    DruidParts.checked(node, () -> new FieldRow(Field::new).condition(filter));
    return node.json().toString();
  }

  /** The name becomes a folder, so beyond Druid's rules it has no backslash and no outer space. */
  private static String dataSource(SpecNode node) {
    String name = DruidParts.checked(node, () -> IdUtils.validateId("dataSource", node.text()));
    if (name.contains("\\") || !name.equals(name.strip())) {
      throw node.error("must not hold a backslash, or start or end with a space");
    }
    return name;
  }
}
