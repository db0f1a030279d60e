package io.ingot.spec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.DruidJson;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.core.schema.Schema;
import io.ingot.core.spec.SpecNode;
import io.ingot.core.time.Bucketing;
import io.ingot.job.plan.BatchInput;
import io.ingot.job.plan.Compaction;
import io.ingot.job.plan.IngestPlan;
import io.ingot.job.plan.Mode;
import io.ingot.sink.targets.StoredSchema;
import io.ingot.sink.targets.TargetFactory;
import java.util.ArrayList;
import java.util.List;
import org.apache.druid.java.util.common.JodaUtils;
import org.apache.druid.query.filter.DimFilter;
import org.apache.druid.timeline.SegmentId;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/** Reads Druid's {@code compact} task, and completes it with the schema of stored segments. */
public final class CompactionReader {
  private CompactionReader() {}

  /** The plan has a {@link Compaction} for its mode. */
  static IngestPlan read(SpecNode task, SpecContext context) {
    String name = DataSchemaReader.dataSource(task.require("dataSource"));
    task.ignore("compactionRunner");
    ObjectNode spec = JsonNodeFactory.instance.objectNode();
    ObjectNode data = spec.putObject("dataSchema").put("dataSource", name);
    data.putObject("timestampSpec").put("column", Schema.TIME_COLUMN).put("format", "millis");
    copy(task, data, "dimensionsSpec", "metricsSpec", "transformSpec", "projections");
    ObjectNode granularity = data.putObject("granularitySpec");
    SpecNode given = task.get("granularitySpec");
    copy(given, granularity, "rollup");
    putGranularity(task, "segmentGranularity", granularity);
    putGranularity(given, "segmentGranularity", granularity);
    putGranularity(given, "queryGranularity", granularity);
    SpecNode io = task.get("ioConfig");
    io.ignore("type", "dropExisting", "allowNonAlignedInterval");
    copy(io, spec.putObject("ioConfig"), "segmentOutputPath", "metadataUpdateSpec");
    copy(task, spec, "tuningConfig");
    if (data.has("metricsSpec")
        && spec.at("/tuningConfig/appendableIndexSpec/preserveExistingMetrics").asBoolean()) {
      throw task.get("metricsSpec")
          .error(
              "cannot go with preserveExistingMetrics; remove the metricsSpec to keep the stored metrics");
    }
    SpecNode input = io.get("inputSpec").exists() ? io.get("inputSpec") : task;
    input.ignore("type", "sha256OfSortedSegmentIds");
    List<Interval> intervals = new ArrayList<>();
    List<String> ids = new ArrayList<>();
    for (SpecNode segment : input.get("segments").list()) {
      String id =
          segment.json().isObject()
              ? segment.checked(
                  () -> TargetFactory.named(TargetFactory.DEFAULT).segmentId(segment.json()))
              : segment.text();
      SegmentId parsed = SegmentId.tryParse(name, id);
      if (parsed == null) {
        throw segment.error("is not the id of a segment of " + Messages.quote(name));
      }
      ids.add(id);
      intervals.add(parsed.getInterval());
    }
    if (ids.isEmpty()) {
      intervals.add(GranularityReader.interval(input.require("interval")));
    }
    return plan(
        new SpecNode(spec.deepCopy(), "", warning -> {}),
        new Compaction(JodaUtils.condenseIntervals(intervals), ids, spec),
        context);
  }

  private static void copy(SpecNode from, ObjectNode to, String... keys) {
    for (String key : keys) {
      if (from.get(key).exists()) {
        to.set(key, from.get(key).json());
      }
    }
  }

  private static void putGranularity(SpecNode from, String key, ObjectNode to) {
    if (from.get(key).exists()) {
      to.set(key, DruidJson.read(GranularityReader.granularity(from.get(key), ""), JsonNode.class));
    }
  }

  /** Checks a filter of stored rows. */
  public static DimFilter filter(JsonNode json, String name, SpecContext context) {
    SpecNode node = new SpecNode(json, name, context.warnings());
    String checked = DataSchemaReader.filter(node, context.lookups());
    if (checked == null) {
      throw node.error("is empty");
    }
    return context.lookups().filter(checked);
  }

  /**
   * The batch that replaces some buckets with their own rows.
   *
   * @param buckets the new segments' intervals, and their granularity if they have one
   * @param ids all the segments that are visible there, which the schema was taken from
   * @param filter Druid's JSON for the rows that stay, or null for all
   */
  public static IngestPlan complete(
      Compaction task,
      StoredSchema stored,
      Bucketing buckets,
      List<String> ids,
      @Nullable String filter,
      SpecContext context) {
    ObjectNode spec = task.spec().deepCopy();
    ObjectNode data = spec.withObject("/dataSchema");
    boolean combines = !data.has("metricsSpec");
    if (combines) {
      if (!stored.withoutAggregator().isEmpty()) {
        throw new IngotException(
            "the segments of "
                + buckets.intervals()
                + " name no supported aggregator, or several that differ, for the metrics "
                + stored.withoutAggregator()
                + "; run a compact task whose metricsSpec lists every metric to keep");
      }
      data.putArray("metricsSpec").addAll(stored.metrics().values());
    }
    ObjectNode dimensions = data.withObject("/dimensionsSpec");
    if (!task.spec().path("dataSchema").has("dimensionsSpec")) {
      dimensions
          .put("forceSegmentSortByTime", !stored.dimensions().containsKey(Schema.TIME_COLUMN))
          .putArray("dimensions")
          .addAll(stored.dimensions().values());
    }
    ObjectNode granularity = data.withObject("/granularitySpec");
    granularity.putIfAbsent(
        "queryGranularity", DruidJson.mapper().valueToTree(stored.queryGranularity()));
    granularity.putIfAbsent("rollup", BooleanNode.valueOf(stored.rollup()));
    if (buckets.segmentGranularity() == null) {
      granularity.put("type", "arbitrary");
    } else {
      granularity.set(
          "segmentGranularity", DruidJson.read(buckets.segmentGranularity(), JsonNode.class));
    }
    ArrayNode intervals = granularity.putArray("intervals");
    buckets.intervals().forEach(interval -> intervals.add(interval.toString()));
    spec.withObject("/ioConfig").put("dropExisting", true);
    // A stored value that cannot be written again must not become a null.
    spec.withObject("/tuningConfig").put("maxParseExceptions", 0);
    BatchInput input = BatchInput.empty();
    input
        .stored()
        .add(
            new BatchInput.Stored(
                data.path("dataSource").asText(),
                buckets.intervals(),
                ids,
                false,
                false,
                new BatchInput.Selection(filter, null, null, combines),
                null));
    if (!data.has("projections") && !stored.projections().isEmpty()) {
      ObjectNode projected = spec.deepCopy();
      projected
          .withObject("/dataSchema")
          .putArray("projections")
          .addAll(stored.projections().values());
      try {
        return planAndWarn(projected, input, context);
      } catch (UsageException e) {
        context
            .warnings()
            .accept(
                "the new segments have no projections, so queries give the same answers more slowly: "
                    + e.getMessage());
      }
    }
    return planAndWarn(spec, input, context);
  }

  private static IngestPlan planAndWarn(ObjectNode json, Mode mode, SpecContext context) {
    SpecNode spec = new SpecNode(json, "", context.warnings());
    IngestPlan plan = plan(spec, mode, context);
    spec.warnUnknownKeys();
    return plan;
  }

  private static IngestPlan plan(SpecNode spec, Mode mode, SpecContext context) {
    SpecNode tuning = spec.get("tuningConfig");
    tuning.ignore("type");
    DataSchemaReader data = new DataSchemaReader(spec, context);
    return NativeSpecReader.job(
        data,
        tuning,
        mode,
        DestinationReader.intent(spec.get("ioConfig"), tuning, data.bucketing),
        DestinationReader.read(spec));
  }
}
