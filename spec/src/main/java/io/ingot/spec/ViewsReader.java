package io.ingot.spec;

import io.ingot.core.DruidJson;
import io.ingot.core.Messages;
import io.ingot.core.Nearest;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.schema.Derivation;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Metric;
import io.ingot.core.schema.Schema;
import io.ingot.core.spec.SpecNode;
import io.ingot.core.time.Bucketing;
import io.ingot.job.plan.IngestPlan;
import io.ingot.job.plan.ViewSpec;
import io.ingot.sink.targets.TableSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.java.util.common.granularity.Granularities;
import org.apache.druid.java.util.common.granularity.Granularity;

/** Reads {@code dataSchema.views}: further datasources, rolled up from the base's rows. */
final class ViewsReader {
  private static final int BOUNDARIES_COMPARED = 800;

  /** Each takes network buffers in the base's rollup. */
  private static final int MAX_VIEWS = 10;

  private ViewsReader() {}

  static List<ViewSpec> read(SpecNode views, TableSpec base) {
    boolean streams = base.streams();
    if (views.list().size() > MAX_VIEWS) {
      throw views.error("has more than the limit of " + MAX_VIEWS);
    }
    Set<String> names = new HashSet<>(Set.of(base.name()));
    List<ViewSpec> all = new ArrayList<>();
    for (SpecNode view : views.list()) {
      String dataSource = DataSchemaReader.dataSource(view.require("dataSource"));
      if (!names.add(dataSource)) {
        throw view.get("dataSource").error("is already the base's or another view's");
      }
      Derivation rows = columns(view, base.schema());
      Bucketing bucketing = bucketing(view.get("granularitySpec"), base.bucketing());
      if (!base.intent().append()) {
        IngestPlan.checkCovers(base.bucketing(), bucketing, dataSource);
      }
      SpecNode partitions = view.get("partitionsSpec");
      boolean dynamic = partitions.get("type").text("").equalsIgnoreCase("dynamic");
      if (streams && partitions.exists() && !dynamic) {
        throw partitions.error("must be dynamic in a stream");
      }
      Partitioning partitioning =
          streams || dynamic
              ? PartitionsReader.dynamic(partitions)
              : PartitionsReader.read(partitions, rows.schema(), base.time());
      all.add(
          new ViewSpec(
              rows,
              new TableSpec(
                  base.target(),
                  dataSource,
                  TableSpec.Role.VIEW,
                  rows.schema(),
                  bucketing,
                  base.time(),
                  partitioning,
                  streams || dynamic,
                  List.of(),
                  streams,
                  base.intent().forView(bucketing.segmentGranularity()))));
    }
    return all;
  }

  private static Derivation columns(SpecNode view, Schema base) {
    for (SpecNode node : view.require("dimensions").list()) {
      if (!PartitionsReader.isDimension(node.text(), base)) {
        throw node.error(PartitionsReader.noDimension(node.text(), base));
      }
      SchemaReader.columnName(node, node.text());
    }
    List<Dimension> dimensions =
        view.get("dimensions").texts().stream().distinct().map(base::dimension).toList();
    List<String> known = base.metrics().stream().map(Metric::name).toList();
    for (SpecNode metric : view.get("metrics").list()) {
      if (!known.contains(metric.text())) {
        throw metric.error(
            Messages.quote(metric.text())
                + " is not one of the base's metrics"
                + Nearest.hint("metric", metric.text(), known));
      }
    }
    List<String> wanted =
        view.get("metrics").exists()
            ? view.get("metrics").texts().stream().distinct().toList()
            : known;
    List<Metric> metrics =
        wanted.stream().map(name -> base.metrics().get(known.indexOf(name))).toList();
    return new Derivation(
        SchemaReader.rolledUp(dimensions, metrics),
        Map.of(),
        wanted.stream().collect(Collectors.toMap(name -> name, name -> name)));
  }

  private static Bucketing bucketing(SpecNode spec, Bucketing base) {
    if (base.segmentGranularity() == null) {
      throw spec.error("needs a base whose granularitySpec is uniform");
    }
    return new Bucketing(
        coarser(spec.get("segmentGranularity"), base.segmentGranularity()),
        coarser(spec.get("queryGranularity"), base.queryGranularity()),
        List.of());
  }

  private static String coarser(SpecNode node, String base) {
    if (!node.exists()) {
      return base;
    }
    String json = GranularityReader.granularity(node, "");
    if (!isMadeOf(
        DruidJson.read(json, Granularity.class), DruidJson.read(base, Granularity.class))) {
      throw node.error("must be made of whole buckets of the base's, " + base);
    }
    return json;
  }

  /**
   * Whether each bucket of one granularity starts where one of the other does. Over two years shows
   * any change of clocks.
   */
  static boolean isMadeOf(Granularity coarse, Granularity fine) {
    long start = DateTimes.of("2024-01-01T00:00:00.001Z").getMillis();
    return coarse.equals(Granularities.ALL)
        || LongStream.range(0, BOUNDARIES_COMPARED)
            .map(step -> coarse.bucketStart(start + step * (TimeUnit.DAYS.toMillis(1) + 61_001)))
            .allMatch(boundary -> fine.bucketStart(boundary) == boundary);
  }
}
