package io.ingot.cli;

import io.ingot.cli.report.Console;
import io.ingot.cli.run.ClusterFlink;
import io.ingot.core.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.YamlParserUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options that set Flink's configuration. Later ones win: a cluster's own, the file, then
 * {@code -D}.
 */
final class ConfigArguments {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      order = 20,
      description = "Flink and Ingot settings, in YAML.")
  @Nullable Path file;

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      order = 21,
      description = "One setting, such as -D ingot.memory=1g.")
  Map<String, String> settings = new LinkedHashMap<>();

  Configuration read(Console console) {
    Configuration config = console.onCluster() ? ClusterFlink.given() : new Configuration();
    if (file != null) {
      Path path = console.directory().resolve(file);
      try {
        addAll("", YamlParserUtils.loadYamlFile(path.toFile()), config);
      } catch (Exception e) {
        throw new UsageException(
            "cannot read the configuration "
                + path
                + ": "
                + (e instanceof IOException ? e.getMessage() : "it is not valid YAML" + line(e)));
      }
    }
    settings.forEach(config::setString);
    return config;
  }

  /** The parser's own message quotes the file, which may hold a password. */
  private static String line(Exception failure) {
    Matcher line = Pattern.compile("line \\d+").matcher(String.valueOf(failure.getMessage()));
    return line.find() ? ", at " + line.group() : "";
  }

  private static void addAll(String prefix, Map<?, ?> yaml, Configuration config) {
    yaml.forEach(
        (key, value) -> {
          if (value instanceof Map<?, ?> nested) {
            addAll(prefix + key + ".", nested, config);
          } else if (value != null) {
            config.setString(
                prefix + key,
                value instanceof List ? YamlParserUtils.toYAMLString(value) : value.toString());
          }
        });
  }
}
