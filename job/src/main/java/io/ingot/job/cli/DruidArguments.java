package io.ingot.job.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.ingot.core.Secret;
import io.ingot.druid.overlord.DruidAccess;
import io.ingot.druid.overlord.Overlord;
import io.ingot.druid.publish.LivePublisher;
import io.ingot.job.IngotOptions;
import io.ingot.job.UsageException;
import io.ingot.job.spec.Destination;
import io.ingot.job.spec.DestinationReader;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a live Druid. */
final class DruidArguments {
  private static final String USER_VARIABLE = "INGOT_DRUID_USER";
  private static final String PASSWORD_VARIABLE = "INGOT_DRUID_PASSWORD";

  /** A lease outlasts the longest commit by this much. */
  private static final Duration LEASE_MARGIN = Duration.ofMinutes(5);

  @Option(
      names = "--overlord",
      paramLabel = "URL",
      order = 2,
      description =
          "Druid's Overlord, such as http://localhost:8081. A login comes from "
              + USER_VARIABLE
              + " and "
              + PASSWORD_VARIABLE
              + ".")
  @Nullable String overlord;

  @Option(
      names = "--allow-untested-druid",
      order = 9,
      description = "Accept a Druid older than 33 or newer than 37.")
  boolean allowUntested;

  /**
   * The publisher for the Overlord, or else for the spec's metadata store; null if there is
   * neither.
   */
  @Nullable LivePublisher publisher(
      Console console, Configuration config, Destination destination) {
    String url = overlordUrl(config);
    Duration patience = config.get(IngotOptions.COMMIT_TIMEOUT);
    if (url == null) {
      return destination.metadataStore() == null
          ? null
          : new LivePublisher(destination.metadataStore(), patience);
    }
    if (destination.metadataStore() != null) {
      console.warn("metadataUpdateSpec is not used, as the Overlord publishes");
    }
    return new LivePublisher(
        new Overlord(
            url,
            access(console, config),
            allowUntested || config.get(IngotOptions.ALLOW_UNTESTED_DRUID),
            patience.plus(LEASE_MARGIN)),
        patience);
  }

  @Nullable String overlordUrl(Configuration config) {
    String url = overlord == null ? config.get(IngotOptions.OVERLORD) : overlord;
    return url == null ? null : serviceUrl("--overlord", url);
  }

  static String serviceUrl(String option, String text) {
    if (text.contains("@")) {
      throw new UsageException(
          option + " must not hold a login; set " + USER_VARIABLE + " and " + PASSWORD_VARIABLE);
    }
    try {
      URI uri = URI.create(text);
      if (text.matches("https?://.+")
          && uri.getHost() != null
          && uri.getQuery() == null
          && uri.getFragment() == null) {
        return text.replaceAll("/+$", "");
      }
    } catch (IllegalArgumentException e) {
      throw notAUrl(option);
    }
    throw notAUrl(option);
  }

  private static UsageException notAUrl(String option) {
    return new UsageException(option + " must be an address such as http://localhost:8081");
  }

  static DruidAccess access(Console console, Configuration config) {
    String user = config.getOptional(IngotOptions.DRUID_USER).orElse(System.getenv(USER_VARIABLE));
    Secret password =
        config
            .getOptional(IngotOptions.DRUID_PASSWORD)
            .map(text -> DestinationReader.password(IngotOptions.DRUID_PASSWORD.key(), text))
            .orElse(user == null ? Secret.NONE : Secret.inVariable(PASSWORD_VARIABLE));
    String authorities = config.get(IngotOptions.DRUID_CA_FILE);
    try {
      return new DruidAccess(
          user,
          password,
          authorities == null
              ? null
              : Files.readString(console.directory().resolve(authorities), ISO_8859_1),
          config.get(IngotOptions.DRUID_REQUEST_TIMEOUT));
    } catch (IOException e) {
      throw new UsageException(
          "cannot read "
              + IngotOptions.DRUID_CA_FILE.key()
              + " "
              + authorities
              + ": "
              + e.getClass().getSimpleName());
    }
  }
}
