package io.ingot.spec;

import io.ingot.core.spec.SpecNode;
import io.ingot.core.time.Bucketing;
import io.ingot.job.plan.Destination;
import io.ingot.sink.commit.Intent;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.druid.common.utils.IdUtils;
import org.joda.time.Interval;

/** Reads where a spec's segments go, and how they join what is there. */
final class DestinationReader {
  private static final Pattern TIME_ZONE =
      Pattern.compile("-Duser\\.timezone=(?!(?:Etc/)?(?:UTC|GMT)(?:\\s|$))(\\S+)");

  private DestinationReader() {}

  static Destination read(SpecNode spec) {
    return new Destination(
        spec.get("ioConfig").get("segmentOutputPath").textOrNull(),
        spec.get("target").json(),
        jobProperties(spec.get("tuningConfig").get("jobProperties")));
  }

  static Intent intent(SpecNode io, SpecNode tuning, Bucketing bucketing) {
    boolean append = io.get("appendToExisting").flag(false);
    boolean drop = io.get("dropExisting").flag(false);
    if (drop && (append || bucketing.intervals().isEmpty())) {
      throw io.get("dropExisting")
          .error(
              append
                  ? "cannot go with appendToExisting"
                  : "needs granularitySpec.intervals, to know what to drop");
    }
    SpecNode version = tuning.get("version");
    return new Intent(
        append,
        false,
        version.exists()
            ? version.checked(() -> IdUtils.validateId("version", version.text()))
            : null,
        bucketing.segmentGranularity(),
        drop ? bucketing.intervals().stream().map(Interval::toString).toList() : List.of(),
        null);
  }

  private static Map<String, String> jobProperties(SpecNode node) {
    Map<String, String> properties = new TreeMap<>();
    node.json()
        .properties()
        .forEach(property -> properties.put(property.getKey(), property.getValue().asText()));
    properties.entrySet().stream()
        .filter(property -> property.getKey().endsWith(".opts"))
        .map(property -> TIME_ZONE.matcher(property.getValue()))
        .filter(Matcher::find)
        .findFirst()
        .ifPresent(
            zone ->
                node.warn(
                    "sets the time zone "
                        + zone.group(1)
                        + ", which is not used: times without a zone are UTC."
                        + " For local days, give segmentGranularity a timeZone"));
    return properties;
  }
}
