package io.ingot.spec;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.DruidJson;
import io.ingot.core.Messages;
import io.ingot.core.schema.Schema;
import io.ingot.core.spec.SpecNode;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.TimeColumn;
import io.ingot.input.format.FormatFactory;
import io.ingot.input.source.FileSelection;
import io.ingot.input.source.Glob;
import io.ingot.input.source.GlobSource;
import io.ingot.input.source.InputSource;
import io.ingot.input.source.TimeFolderSource;
import io.ingot.io.storage.Location;
import io.ingot.job.plan.BatchInput;
import io.ingot.sink.targets.TargetFactory;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.druid.java.util.common.granularity.Granularity;
import org.joda.time.DateTime;
import org.joda.time.Interval;
import org.joda.time.format.DateTimeFormat;
import org.joda.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/** Reads {@code inputSpec}. */
final class InputReader {
  private static final int MAX_FOLDERS = 1_000_000;

  private final Bucketing bucketing;
  private final JsonNode transformSpec;
  private final SpecContext context;
  private final BatchInput input = BatchInput.empty();
  private final Map<SpecNode, String> parsers = new LinkedHashMap<>();

  /** The transformSpec is the dataSchema's. */
  InputReader(Bucketing bucketing, JsonNode transformSpec, SpecContext context) {
    this.transformSpec = transformSpec;
    this.bucketing = bucketing;
    this.context = context;
  }

  BatchInput read(SpecNode spec) {
    String type =
        spec.require("type").choice("", List.of("static", "granularity", "dataSource", "multi"));
    if (type.equals("multi")) {
      spec.require("children").list().forEach(this::read);
    } else if (type.equals("dataSource")) {
      input.stored().add(stored(spec));
    } else {
      SpecNode format = spec.get("inputFormat");
      if (format.exists()) {
        // No class is loaded, so its package does not matter.
        Map<String, String> known = FormatFactory.all(FormatFactory::hadoopInputFormats);
        known.putAll(Map.of("TextInputFormat", "string", "CombineTextInputFormat", "string"));
        String parser = known.get(format.text().substring(format.text().lastIndexOf('.') + 1));
        if (parser == null) {
          throw format.error(
              Messages.quote(format.text())
                  + " is not supported; the choices are "
                  + String.join(", ", known.keySet()));
        }
        parsers.put(format, parser);
      }
      input
          .sources()
          .add(
              type.equals("static")
                  ? globs(spec.require("paths"), FileSelection.ofHadoop(file -> true))
                  : timeFolders(spec, bucketing));
    }
    if (!input.needsFormat() && input.stored().isEmpty()) {
      throw spec.error("names no input");
    }
    return input;
  }

  /** The type of a parser that names none. */
  String parserType() {
    return parsers.values().stream().findFirst().orElse("string");
  }

  /** A variant of a parser, such as parquet-avro, reads the same files. */
  void checkAgrees(String actual) {
    parsers.forEach(
        (node, parser) -> {
          if (!actual.startsWith(parser)) {
            throw node.error("needs a parser of the type " + Messages.quote(parser));
          }
        });
  }

  private BatchInput.Stored stored(SpecNode spec) {
    spec.ignore("maxSplitSize");
    SpecNode wanted = spec.require("ingestionSpec");
    List<SpecNode> intervals =
        wanted.get("interval").exists()
            ? List.of(wanted.get("interval"))
            : wanted.require("intervals").oneOrMore();
    checkTransforms(wanted.get("transformSpec"));
    return new BatchInput.Stored(
        DataSchemaReader.dataSource(wanted.require("dataSource")),
        intervals.stream().map(GranularityReader::interval).toList(),
        wanted.get("segments").list().stream()
            .map(
                segment ->
                    segment.checked(
                        () -> TargetFactory.named(TargetFactory.DEFAULT).segmentId(segment.json())))
            .toList(),
        false,
        wanted.get("ignoreWhenNoSegments").flag(false),
        new BatchInput.Selection(
            DataSchemaReader.filter(wanted.get("filter"), context.lookups()),
            namesOrNull(wanted.get("dimensions")),
            namesOrNull(wanted.get("metrics")),
            !spec.get("useNewAggs").flag(false)),
        new TimeColumn(Schema.TIME_COLUMN, "millis", null));
  }

  /** Druid overwrites this copy with the dataSchema's, so its own filter would drop no row. */
  private void checkTransforms(SpecNode copy) {
    for (String key : List.of("filter", "transforms")) {
      JsonNode own = copy.json().path(key);
      if (!own.isEmpty() && !own.equals(transformSpec.path(key))) {
        throw copy.get(key)
            .error(
                "would have no effect, here or in Druid; move it to dataSchema.transformSpec, or remove it");
      }
    }
  }

  private static @Nullable List<String> namesOrNull(SpecNode list) {
    return list.exists() ? list.texts() : null;
  }

  static InputSource globs(SpecNode paths, FileSelection selection) {
    if (Location.holdsLogin(paths.json().toString())) {
      throw paths.error(Location.NO_LOGIN);
    }
    List<String> patterns =
        paths.checked(
            () ->
                paths.oneOrMore().stream()
                    .flatMap(path -> Glob.expand(path.text()).stream())
                    .toList());
    if (patterns.isEmpty()) {
      throw paths.error("is empty");
    }
    return new GlobSource(patterns, selection);
  }

  private static InputSource timeFolders(SpecNode spec, Bucketing bucketing) {
    if (bucketing.intervals().isEmpty()) {
      throw spec.error(
          "of type granularity needs granularitySpec.intervals, to know which folders to read");
    }
    SpecNode step = spec.require("dataGranularity");
    Granularity granularity =
        DruidJson.read(GranularityReader.granularity(step, ""), Granularity.class);
    SpecNode pathFormat = spec.get("pathFormat");
    DateTimeFormatter folderName =
        pathFormat.exists()
            ? pathFormat.checked(() -> DateTimeFormat.forPattern(pathFormat.text()))
            : step.checked(() -> granularity.getFormatter(Granularity.Formatter.DEFAULT));
    Set<String> folders = new LinkedHashSet<>();
    int steps = 0;
    for (Interval interval : bucketing.intervals()) {
      for (long time = granularity.bucketStart(interval.getStartMillis());
          time < interval.getEndMillis();
          time = granularity.increment(time)) {
        if (++steps > MAX_FOLDERS) {
          throw step.error(
              "and the intervals name more than " + Messages.number(MAX_FOLDERS) + " folders");
        }
        folders.add(
            folderName
                .withLocale(Locale.ENGLISH)
                .print(new DateTime(time, granularity.getTimeZone())));
      }
    }
    SpecNode files = spec.get("filePattern");
    return new TimeFolderSource(
        spec.require("inputPath").text(),
        List.copyOf(folders),
        files.checked(() -> Pattern.compile(files.text(".*"))));
  }
}
