package io.ingot.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Secret;
import io.ingot.core.spec.SpecNode;
import io.ingot.input.format.MessageFormat;
import io.ingot.input.row.RowSpec;
import io.ingot.job.plan.IngestPlan;
import io.ingot.job.plan.KafkaColumns;
import io.ingot.job.plan.KafkaInput;
import io.ingot.job.plan.StreamTime;
import io.ingot.sink.commit.Intent;
import io.ingot.sink.targets.TargetFactory;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.joda.time.DateTime;
import org.joda.time.Period;
import org.jspecify.annotations.Nullable;

/** Reads a Kafka supervisor spec. */
final class SupervisorReader {
  /** Druid exports an unset period as this many days. */
  private static final long UNSET_MILLIS = Duration.ofDays(Integer.MAX_VALUE).toMillis();

  /** They steer Druid's tasks and their memory, and no row depends on them. */
  private static final String[] TASK_IO = {
    "replicas",
    "startDelay",
    "period",
    "completionTimeout",
    "pollTimeout",
    "idleConfig",
    "stopTaskCount",
    "stream",
    "useEarliestSequenceNumber",
    "configOverrides",
    "lagAggregator",
    "emitTimeLagMetrics",
    "serverPriorityToReplicas"
  };

  private static final String[] STREAM_TUNING = {
    "intermediatePersistPeriod",
    "basePersistDirectory",
    "handoffConditionTimeout",
    "workerThreads",
    "chatThreads",
    "chatAsync",
    "chatRetries",
    "httpTimeout",
    "shutdownTimeout",
    "offsetFetchPeriod",
    "skipSequenceNumberAvailabilityCheck",
    "repartitionTransitionDuration",
    "releaseLocksOnHandoff"
  };

  private SupervisorReader() {}

  static IngestPlan read(SpecNode spec, SpecContext context) {
    SpecNode io = spec.require("ioConfig");
    SpecNode tuning = spec.get("tuningConfig");
    io.get("type").choice("kafka", List.of("kafka"));
    tuning.get("type").choice("kafka", List.of("kafka"));
    DataSchemaReader data = new DataSchemaReader(spec, context);
    SpecNode parser = spec.get("dataSchema").get("parser");
    SpecNode given = io.get("inputFormat");
    KafkaColumns columns = columns(given, context);
    MessageFormat format =
        parser.exists() && !given.exists()
            ? FormatReader.ofRecordParser(parser, context)
            : FormatReader.ofRecords(
                columns == null ? given : given.require("valueFormat"), context);
    RowSpec read = data.rowSpec(PartitionsReader.dynamic(tuning), data.badRowLimit(false));
    return data.plan(
        read,
        true,
        stream(spec, format, columns),
        Intent.appending(data.bucketing.segmentGranularity()),
        DestinationReader.read(spec));
  }

  private static KafkaInput stream(
      SpecNode spec, MessageFormat format, @Nullable KafkaColumns columns) {
    SpecNode io = spec.get("ioConfig");
    SpecNode tuning = spec.get("tuningConfig");
    io.ignore(TASK_IO);
    tuning.ignore(NativeSpecReader.TASK_TUNING);
    tuning.ignore(STREAM_TUNING);
    explainScaling(io);
    if (io.get("boundedStreamConfig").exists()) {
      throw io.get("boundedStreamConfig")
          .error(
              "is not supported, and reading on would store other rows; use --start-offsets and --until-latest");
    }
    if (tuning.get("resetOffsetAutomatically").flag(false)) {
      tuning
          .get("resetOffsetAutomatically")
          .warn("is not used: lost offsets stop the job, and are never skipped in silence");
    }
    SpecNode start = io.get("lateMessageRejectionStartDateTime");
    long handoff = millis(tuning.get("intermediateHandoffPeriod"), UNSET_MILLIS);
    if (handoff < 1000) {
      throw tuning.get("intermediateHandoffPeriod").error("must be at least a second");
    }
    ObjectNode kept = JsonNodeFactory.instance.objectNode().put("type", "kafka");
    kept.set("dataSchema", spec.get("dataSchema").json().deepCopy());
    kept.set(
        "ioConfig",
        io.json()
            .<ObjectNode>deepCopy()
            .without(List.of("consumerProperties", "metadataUpdateSpec")));
    kept.set("tuningConfig", tuning.exists() ? tuning.json() : null);
    JsonNode target = spec.get("target").json();
    if (!target
        .path("type")
        .asText(TargetFactory.DEFAULT)
        .equalsIgnoreCase(TargetFactory.DEFAULT)) {
      kept.putObject("target").put("type", target.path("type").asText());
    }
    // A schema registry's login is part of the connection too.
    Stream.of("avroBytesDecoder", "protoBytesDecoder")
        .flatMap(key -> kept.findValues(key).stream())
        .filter(JsonNode::isObject)
        .forEach(decoder -> ((ObjectNode) decoder).remove(List.of("config", "headers")));
    return new KafkaInput(
        topics(io),
        format,
        columns,
        io.get("useEarliestOffset").flag(false),
        handoff >= UNSET_MILLIS ? null : handoff,
        start.exists() ? DruidParts.read(start, DateTime.class).getMillis() : Long.MIN_VALUE,
        millis(io.get("lateMessageRejectionPeriod"), StreamTime.NO_LIMIT),
        millis(io.get("earlyMessageRejectionPeriod"), StreamTime.NO_LIMIT)
            + millis(io.get("taskDuration"), Duration.ofHours(1).toMillis()),
        KeptSpecs.versioned(kept));
  }

  private static void explainScaling(SpecNode io) {
    JsonNode scaler = io.get("autoScalerConfig").json();
    int tasks = io.get("taskCount").number(1, 0, Integer.MAX_VALUE);
    if (scaler.path("enableTaskAutoScaler").asBoolean()) {
      io.get("autoScalerConfig")
          .warn(
              "is not used. Flink's autoscaler takes its place, with job.autoscaler.vertex.min-parallelism: "
                  + scaler.path("taskCountMin").asInt(1)
                  + " and job.autoscaler.vertex.max-parallelism: "
                  + scaler.path("taskCountMax").asInt(tasks));
    } else if (tasks > 1) {
      io.get("taskCount")
          .warn("is not used. Flink's parallelism takes its place, as in --parallelism " + tasks);
    }
  }

  private static long millis(SpecNode node, long otherwise) {
    return node.exists()
        ? node.checked(() -> Period.parse(node.text()).toStandardDuration().getMillis())
        : otherwise;
  }

  private static KafkaInput.Subscription topics(SpecNode io) {
    SpecNode pattern = io.get("topicPattern");
    if (pattern.exists()) {
      pattern.checked(() -> Pattern.compile(pattern.text()));
      if (io.get("topic").exists()) {
        throw io.error("has both topic and topicPattern; keep one");
      }
    }
    SpecNode given = io.require("consumerProperties");
    Map<String, Secret> properties = given.secrets();
    if (!properties.containsKey("bootstrap.servers")) {
      given.require("bootstrap.servers");
    }
    SpecNode isolation = given.get("isolation.level");
    if (isolation.exists()) {
      isolation.choice("", List.of("read_committed", "read_uncommitted"));
    }
    return new KafkaInput.Subscription(
        pattern.exists() ? pattern.text() : io.require("topic").text(),
        pattern.exists(),
        properties);
  }

  /** The fields around the value, or null unless the input format is {@code kafka}. */
  private static @Nullable KafkaColumns columns(SpecNode format, SpecContext context) {
    if (!format.get("type").text("").equals("kafka")) {
      return null;
    }
    SpecNode headers = format.get("headerFormat");
    headers.get("type").choice("string", List.of("string"));
    SpecNode encoding = headers.get("encoding");
    String prefix =
        format
            .get("headerColumnPrefix")
            .text(format.get("headerLabelPrefix").text("kafka.header."));
    return new KafkaColumns(
        format.get("timestampColumnName").text("kafka.timestamp"),
        format.get("topicColumnName").text("kafka.topic"),
        format.get("partitionColumnName").textOrNull(),
        format.get("offsetColumnName").textOrNull(),
        format.get("keyColumnName").text("kafka.key"),
        headers.exists() ? prefix : null,
        encoding.checked(() -> Charset.forName(encoding.text("UTF-8")).name()),
        format.get("keyFormat").exists()
            ? FormatReader.ofRecords(format.get("keyFormat"), context)
            : null);
  }
}
