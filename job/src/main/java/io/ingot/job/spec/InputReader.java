package io.ingot.job.spec;

import io.ingot.core.DruidJson;
import io.ingot.core.Messages;
import io.ingot.core.time.Bucketing;
import io.ingot.job.source.Glob;
import io.ingot.job.source.InputSpec;
import io.ingot.sink.storage.Location;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.druid.java.util.common.granularity.Granularity;
import org.joda.time.DateTime;
import org.joda.time.Interval;
import org.joda.time.format.DateTimeFormat;
import org.joda.time.format.DateTimeFormatter;

/** Reads {@code inputSpec}. */
final class InputReader {
  private static final int MOST_FOLDERS = 1_000_000;
  private static final List<String> TEXT_FORMATS =
      List.of("TextInputFormat", "CombineTextInputFormat");

  private InputReader() {}

  static List<InputSpec> read(SpecNode spec, Bucketing bucketing) {
    String type = spec.require("type").choice("", List.of("static", "granularity", "multi"));
    if (type.equals("multi")) {
      return spec.require("children").list().stream()
          .flatMap(child -> read(child, bucketing).stream())
          .toList();
    }
    String format = spec.get("inputFormat").text(TEXT_FORMATS.get(0));
    if (!TEXT_FORMATS.contains(format.substring(format.lastIndexOf('.') + 1))) {
      throw spec.get("inputFormat")
          .error(Messages.quote(format) + " is not supported; only text files are");
    }
    return List.of(
        type.equals("static") ? globs(spec.require("paths")) : timeFolders(spec, bucketing));
  }

  private static InputSpec globs(SpecNode paths) {
    if (Location.holdsLogin(paths.json().toString())) {
      throw paths.error(Location.NO_LOGIN);
    }
    List<String> patterns =
        DruidParts.checked(
            paths,
            () ->
                paths.oneOrMore().stream()
                    .flatMap(path -> Glob.expand(path.text()).stream())
                    .toList());
    if (patterns.isEmpty()) {
      throw paths.error("is empty");
    }
    return new InputSpec.Globs(patterns);
  }

  private static InputSpec timeFolders(SpecNode spec, Bucketing bucketing) {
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
            ? DruidParts.checked(pathFormat, () -> DateTimeFormat.forPattern(pathFormat.text()))
            : DruidParts.checked(
                step, () -> granularity.getFormatter(Granularity.Formatter.DEFAULT));
    Set<String> folders = new LinkedHashSet<>();
    int steps = 0;
    for (Interval interval : bucketing.intervals()) {
      for (long time = granularity.bucketStart(interval.getStartMillis());
          time < interval.getEndMillis();
          time = granularity.increment(time)) {
        if (++steps > MOST_FOLDERS) {
          throw step.error(
              "and the intervals name more than " + Messages.number(MOST_FOLDERS) + " folders");
        }
        folders.add(
            folderName
                .withLocale(Locale.ENGLISH)
                .print(new DateTime(time, granularity.getTimeZone())));
      }
    }
    SpecNode files = spec.get("filePattern");
    return new InputSpec.TimeFolders(
        spec.require("inputPath").text(),
        List.copyOf(folders),
        DruidParts.checked(files, () -> Pattern.compile(files.text(".*"))));
  }
}
