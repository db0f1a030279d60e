package io.ingot.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.ingot.core.Messages;
import io.ingot.core.Secret;
import io.ingot.core.Urls;
import io.ingot.core.UsageException;
import io.ingot.druid.overlord.Overlord;
import io.ingot.druid.publish.Descriptors;
import io.ingot.job.spec.DestinationReader;
import io.ingot.sink.http.HttpAccess;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** Reaches Druid and its deep storage as the {@code ingot.} settings say. */
public final class DruidServices {
  public static final String USER_VARIABLE = "INGOT_DRUID_USER";
  public static final String PASSWORD_VARIABLE = "INGOT_DRUID_PASSWORD";

  /** A lease outlasts the longest commit by this much. */
  private static final Duration LEASE_MARGIN = Duration.ofMinutes(5);

  private DruidServices() {}

  public static Location deepStorage(Location output) {
    if (!Descriptors.isDeepStorage(output)) {
      throw new UsageException("the output " + output + " is not on local disk, S3 or HDFS");
    }
    return output;
  }

  /** Null if none is named. A relative path to certificates starts at the directory. */
  public static @Nullable Overlord overlord(Configuration config, Path directory) {
    String url = config.get(IngotOptions.OVERLORD);
    if (url != null && url.contains("@")) {
      throw new UsageException(
          "--overlord must not hold a login; set " + USER_VARIABLE + " and " + PASSWORD_VARIABLE);
    }
    return url == null
        ? null
        : new Overlord(
            Urls.ofService("--overlord", url),
            access(config, directory),
            config.get(IngotOptions.ALLOW_UNTESTED_DRUID),
            config.get(IngotOptions.COMMIT_TIMEOUT).plus(LEASE_MARGIN));
  }

  public static HttpAccess access(Configuration config, Path directory) {
    String user = config.getOptional(IngotOptions.DRUID_USER).orElse(System.getenv(USER_VARIABLE));
    Secret password =
        config
            .getOptional(IngotOptions.DRUID_PASSWORD)
            .map(text -> DestinationReader.password(IngotOptions.DRUID_PASSWORD.key(), text))
            .orElse(user == null ? Secret.NONE : Secret.inVariable(PASSWORD_VARIABLE));
    String authorities = config.get(IngotOptions.DRUID_CA_FILE);
    try {
      return new HttpAccess(
          user == null ? List.of() : List.of(Secret.of(user), password),
          Map.of(),
          (user == null ? "wants a login" : "refuses the login of " + Messages.quote(user))
              + "; set "
              + USER_VARIABLE
              + " and "
              + PASSWORD_VARIABLE,
          config.get(IngotOptions.DRUID_REQUEST_TIMEOUT),
          authorities == null ? null : Files.readString(directory.resolve(authorities), ISO_8859_1),
          IngotOptions.DRUID_CA_FILE.key());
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
