package io.ingot.spec;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.DruidJson;
import io.ingot.core.spec.SpecNode;
import io.ingot.core.time.Bucketing;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.java.util.common.granularity.Granularities;
import org.apache.druid.java.util.common.granularity.Granularity;
import org.apache.druid.java.util.common.granularity.GranularityType;
import org.joda.time.Interval;

/** Reads {@code granularitySpec}. */
final class GranularityReader {
  private static final List<String> NAMES =
      Arrays.stream(GranularityType.values())
          .map(type -> type.name().toLowerCase(Locale.ROOT))
          .toList();

  private GranularityReader() {}

  static Bucketing read(SpecNode spec) {
    List<Interval> intervals =
        spec.get("intervals").oneOrMore().stream()
            .map(GranularityReader::interval)
            .sorted(Comparator.comparingLong(Interval::getStartMillis))
            .distinct()
            .toList();
    String query = granularity(spec.get("queryGranularity"), "none");
    if (spec.get("type").choice("uniform", List.of("uniform", "arbitrary")).equals("uniform")) {
      String segments = granularity(spec.get("segmentGranularity"), "day");
      if (DruidJson.read(segments, Granularity.class).equals(Granularities.NONE)) {
        throw spec.get("segmentGranularity")
            .error("\"none\" would make a segment for each millisecond");
      }
      return spec.checked(() -> Bucketing.uniform(segments, query, intervals));
    }
    if (intervals.isEmpty()) {
      throw spec.get("intervals")
          .error("is missing, and an arbitrary granularitySpec makes one segment of each");
    }
    for (int i = 1; i < intervals.size(); i++) {
      if (intervals.get(i - 1).overlaps(intervals.get(i))) {
        throw spec.get("intervals")
            .error("overlap: " + intervals.get(i - 1) + " and " + intervals.get(i));
      }
    }
    return new Bucketing(null, query, intervals);
  }

  /** A granularity as JSON that Druid reads. */
  static String granularity(SpecNode node, String otherwise) {
    if (!node.json().isObject()) {
      return "\"" + node.choice(otherwise, NAMES).toUpperCase(Locale.ROOT) + "\"";
    }
    String type = node.require("type").choice("", List.of("period", "duration", "all", "none"));
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("type", type);
    if (type.equals("period") || type.equals("duration")) {
      json.put(type, node.require(type).text());
      json.set("origin", node.get("origin").exists() ? node.get("origin").json() : null);
    }
    if (type.equals("period")) {
      json.put("timeZone", node.get("timeZone").textOrNull());
    }
    node.checked(() -> DruidJson.read(json.toString(), Granularity.class).bucketStart(0));
    return json.toString();
  }

  static Interval interval(SpecNode node) {
    Interval interval = node.checked(() -> Intervals.of(node.text().trim()));
    if (interval.toDurationMillis() == 0) {
      throw node.error("is empty: an interval does not include its end");
    }
    return interval;
  }
}
