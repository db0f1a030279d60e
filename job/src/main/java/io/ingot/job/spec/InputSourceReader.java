package io.ingot.job.spec;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.Secret;
import io.ingot.core.spec.SpecNode;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.source.Glob;
import io.ingot.job.source.HttpAccess;
import io.ingot.job.source.HttpSource;
import io.ingot.job.source.InputSpec;
import io.ingot.job.source.SystemFields;
import io.ingot.sink.storage.Location;
import java.io.File;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.io.FilenameUtils;
import org.joda.time.Interval;

/** Reads a native spec's {@code inputSource}. */
final class InputSourceReader {
  private InputSourceReader() {}

  static void read(SpecNode source, SpecContext context, BatchInput into) {
    switch (source
        .require("type")
        .choice("", List.of("local", "s3", "hdfs", "http", "inline", "druid", "combining"))) {
      case "local" -> local(source, into);
      case "s3" -> S3SourceReader.read(source, systemFields(source), into);
      case "hdfs" -> into.files().add(hdfs(source));
      case "http" -> into.files().add(http(source));
      case "inline" -> into.inline().add(source.require("data").text());
      case "druid" -> into.stored().add(druid(source, context));
      default ->
          source.require("delegates").list().forEach(delegate -> read(delegate, context, into));
    }
  }

  private static SystemFields systemFields(SpecNode source) {
    return new SystemFields(
        source.get("systemFields").list().stream()
            .map(name -> name.choice("", SystemFields.ALL))
            .toList());
  }

  private static void local(SpecNode source, BatchInput into) {
    SystemFields fields = systemFields(source);
    List<String> files = source.get("files").texts();
    String filter = source.get("filter").text("*");
    for (String name : files) {
      // Druid gives a listed file's path as the spec has it.
      File given = new File(name);
      into.files()
          .add(
              local(
                  name,
                  file -> true,
                  fields,
                  file -> file.name().equals(given.getName()) ? given.getPath() : file.toString()));
    }
    if (source.get("baseDir").exists() || files.isEmpty()) {
      into.files()
          .add(
              local(
                  source.require("baseDir").text(),
                  file -> FilenameUtils.wildcardMatch(file.name(), filter),
                  fields,
                  Location::toString));
    }
  }

  private static InputSpec local(
      String path,
      Predicate<Location> wanted,
      SystemFields fields,
      Function<Location, String> pathField) {
    return new InputSpec.Globs(
        List.of(Glob.escape(path)),
        new InputSpec.Selection(
            false,
            wanted,
            file -> fields.of(file.path().toUri().toString(), pathField.apply(file), null)));
  }

  private static InputSpec hdfs(SpecNode source) {
    SystemFields fields = systemFields(source);
    return InputReader.globs(
        source.require("paths"),
        new InputSpec.Selection(
            true,
            file -> true,
            file -> fields.of(file.path().toUri().toString(), file.path().getPath(), null)));
  }

  private static InputSpec http(SpecNode source) {
    List<URI> uris = source.require("uris").list().stream().map(InputSourceReader::url).toList();
    if (uris.isEmpty()) {
      throw source.get("uris").error("is empty");
    }
    String username = source.get("httpAuthenticationUsername").text("");
    SpecNode password = source.get("httpAuthenticationPassword");
    if (username.isEmpty() == password.exists()) {
      throw source.error(
          "needs both httpAuthenticationUsername and httpAuthenticationPassword, or neither");
    }
    SpecNode given = source.get("requestHeaders");
    if (given.exists() && !given.json().isObject()) {
      throw given.error("must be an object");
    }
    Map<String, Secret> headers = new TreeMap<>();
    for (Map.Entry<String, JsonNode> header : given.json().properties()) {
      SpecNode value = given.get(header.getKey());
      if (header.getKey().equalsIgnoreCase("Range")) {
        throw value.error("is set by Ingot, which reads whole files");
      }
      headers.put(header.getKey(), value.secret());
    }
    return new HttpSource(
        uris, new HttpAccess(username, password.secret(), headers), systemFields(source));
  }

  private static URI url(SpecNode node) {
    return HttpAccess.parse(node.text())
        .orElseThrow(
            () ->
                node.error(
                    "must be an http or https address, with %20 for a space and without a login, which"
                        + " goes in httpAuthenticationUsername and httpAuthenticationPassword"));
  }

  private static BatchInput.Stored druid(SpecNode source, SpecContext context) {
    source.ignore("dimensions", "metrics");
    List<SpecNode> listed = source.get("segments").list();
    List<Interval> intervals =
        listed.isEmpty()
            ? List.of(GranularityReader.interval(source.require("interval")))
            : listed.stream()
                .flatMap(segment -> segment.require("intervals").list().stream())
                .map(GranularityReader::interval)
                .toList();
    return new BatchInput.Stored(
        DataSchemaReader.dataSource(source.require("dataSource")),
        intervals,
        listed.stream().map(segment -> segment.require("segmentId").text()).toList(),
        true,
        false,
        new InputFormat.Segments(
            DataSchemaReader.filter(source.get("filter"), context.lookups()), null, null, false),
        null);
  }
}
