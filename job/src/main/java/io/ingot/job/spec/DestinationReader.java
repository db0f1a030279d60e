package io.ingot.job.spec;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ingot.core.Secret;
import io.ingot.core.spec.SpecNode;
import io.ingot.core.time.Bucketing;
import io.ingot.druid.jdbc.Database;
import io.ingot.druid.jdbc.MetadataStore;
import io.ingot.druid.record.Intent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.druid.common.utils.IdUtils;
import org.joda.time.Interval;

/** Reads where a spec's segments go, and how they join what is there. */
public final class DestinationReader {
  private static final Pattern TIME_ZONE =
      Pattern.compile("-Duser\\.timezone=(?!(?:Etc/)?(?:UTC|GMT)(?:\\s|$))(\\S+)");

  private static final String CONFIG_PROVIDER = "druid.dynamic.config.provider";

  private DestinationReader() {}

  static Destination read(SpecNode io, SpecNode tuning) {
    SpecNode metadata = io.get("metadataUpdateSpec");
    return new Destination(
        io.get("segmentOutputPath").textOrNull(),
        metadata.exists() ? metadataStore(metadata) : null,
        jobProperties(tuning.get("jobProperties")));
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

  /** Reads a password that is text, or one of Druid's password providers as JSON. */
  public static Secret password(String name, String text) {
    if (!text.strip().startsWith("{")) {
      return Secret.of(text);
    }
    try {
      return new SpecNode(new ObjectMapper().readTree(text), name, warning -> {}).secret();
    } catch (JsonProcessingException e) {
      return Secret.of(text); // as in Druid: a password may start with a brace
    }
  }

  /**
   * An object of settings, any of which may be a password, with those that Druid's dynamic config
   * provider adds.
   */
  static Map<String, Secret> secrets(SpecNode given) {
    Map<String, Secret> properties = new HashMap<>();
    SpecNode provider = given.get(CONFIG_PROVIDER);
    given
        .json()
        .fieldNames()
        .forEachRemaining(
            key -> {
              if (!key.equals(CONFIG_PROVIDER)) {
                properties.put(key, given.get(key).secret());
              }
            });
    boolean variables =
        provider
            .get("type")
            .choice("mapString", List.of("mapString", "environment"))
            .equals("environment");
    provider
        .get(variables ? "variables" : "config")
        .json()
        .properties()
        .forEach(
            entry ->
                properties.put(
                    entry.getKey(),
                    variables
                        ? Secret.inVariable(entry.getValue().asText())
                        : Secret.of(entry.getValue().asText())));
    return properties;
  }

  private static MetadataStore metadataStore(SpecNode spec) {
    boolean postgres =
        spec.require("type").choice("", List.of("postgresql", "mysql")).equals("postgresql");
    Database database =
        new Database(
            postgres,
            Secret.of(spec.require("connectURI").text()),
            spec.get("user").textOrNull(),
            spec.get("password").secret());
    String segments = spec.get("segmentTable").text("druid_segments");
    // Druid names all of its tables from one base.
    String locks =
        spec.get("taskLockTable")
            .text(
                segments.endsWith("_segments")
                    ? segments.replaceAll("_segments$", "_tasklocks")
                    : "druid_tasklocks");
    return spec.checked(
        () -> new MetadataStore(database, segments, locks.isEmpty() ? null : locks));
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
