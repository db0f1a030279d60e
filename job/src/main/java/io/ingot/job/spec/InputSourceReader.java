package io.ingot.job.spec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.spec.SpecNode;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.source.Glob;
import io.ingot.job.source.InputSpec;
import io.ingot.sink.storage.Location;
import java.net.URLDecoder;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FilenameUtils;
import org.joda.time.Interval;

/** Reads a native spec's {@code inputSource}. */
final class InputSourceReader {
  private InputSourceReader() {}

  static void read(SpecNode source, SpecContext context, BatchInput into) {
    source.ignore("systemFields");
    if (source.json().path("systemFields").size() > 0) {
      throw source.get("systemFields").error("is not supported");
    }
    switch (source
        .require("type")
        .choice("", List.of("local", "s3", "hdfs", "inline", "druid", "combining"))) {
      case "local" -> local(source, into);
      case "s3" -> s3(source, into);
      case "hdfs" -> into.files().add(InputReader.globs(source.require("paths")));
      case "inline" -> into.inline().add(source.require("data").text());
      case "druid" -> into.stored().add(druid(source, context));
      default ->
          source.require("delegates").list().forEach(delegate -> read(delegate, context, into));
    }
  }

  private static void local(SpecNode source, BatchInput into) {
    List<String> files = source.get("files").texts();
    if (!files.isEmpty()) {
      into.files()
          .add(new InputSpec.Globs(files.stream().map(Glob::escape).toList(), file -> true));
    }
    String filter = source.get("filter").text("*");
    if (source.get("baseDir").exists() || files.isEmpty()) {
      into.files()
          .add(
              new InputSpec.Globs(
                  List.of(Glob.escape(source.require("baseDir").text())),
                  file -> FilenameUtils.wildcardMatch(file.name(), filter)));
    }
  }

  private static void s3(SpecNode source, BatchInput into) {
    List<String> patterns = new ArrayList<>();
    source.get("uris").texts().forEach(uri -> patterns.add(Glob.escape(decoded(uri))));
    // A prefix is the start of a key, and need not be a folder.
    source
        .get("prefixes")
        .texts()
        .forEach(
            prefix ->
                patterns.add(
                    Glob.escape(decoded(prefix))
                        + (prefix.matches("[^/]*//[^/]*|.*/") ? "" : "*")));
    source
        .get("objects")
        .list()
        .forEach(
            object ->
                patterns.add(
                    Glob.escape(
                        "s3://"
                            + object.require("bucket").text()
                            + "/"
                            + object.require("path").text())));
    if (patterns.isEmpty() || patterns.stream().anyMatch(Location::holdsLogin)) {
      throw source.error(
          patterns.isEmpty() ? "needs uris, prefixes or objects" : Location.NO_LOGIN);
    }
    SpecNode glob = source.get("objectGlob");
    PathMatcher keys =
        glob.checked(() -> FileSystems.getDefault().getPathMatcher("glob:" + glob.text("**")));
    into.files()
        .add(
            new InputSpec.Globs(
                patterns,
                file -> keys.matches(Path.of(file.uri().replaceFirst("^[^/]*//[^/]*/", "")))));
    SpecNode login = source.get("properties");
    for (SpecNode unsupported : List.of(login.get("assumeRoleArn"), source.get("proxyConfig"))) {
      if (unsupported.exists()) {
        throw unsupported.error("is not supported; give Hadoop's fs.s3a. settings with -D");
      }
    }
    Map.of(
            "access.key",
            login.get("accessKeyId"),
            "secret.key",
            login.get("secretAccessKey"),
            "session.token",
            login.get("sessionToken"),
            "endpoint",
            source.get("endpointConfig").get("url"),
            "endpoint.region",
            source.get("endpointConfig").get("signingRegion"),
            "path.style.access",
            source.get("clientConfig").get("enablePathStyleAccess"))
        .forEach(
            (key, node) -> {
              if (node.exists()) {
                into.storage().put("fs.s3a." + key, node.secret().reveal());
              }
            });
  }

  /** These are URIs, in which a plus is itself. */
  private static String decoded(String uri) {
    return uri.matches("([^%]|%\\p{XDigit}{2})*+")
        ? URLDecoder.decode(uri.replace("+", "%2B"), UTF_8)
        : uri;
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
