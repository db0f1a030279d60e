package io.ingot.cli.run;

import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.Configuration;

/**
 * Reads S3's settings as Hadoop's client does, for which a bucket's own key beats the common one.
 */
record S3Settings(Configuration settings) {
  private static final Map<String, String> VARIABLES =
      Map.of("access.key", "AWS_ACCESS_KEY_ID", "secret.key", "AWS_SECRET_ACCESS_KEY");

  /** Flink has several spellings for each S3 key. This gives Hadoop's. */
  static Configuration spelled(Configuration config) {
    Configuration spelled = new Configuration();
    config
        .toMap()
        .forEach(
            (key, value) ->
                spelled.setString(
                    key.replaceFirst("^s3a?\\.", "fs.s3a.")
                        .replaceFirst("^(fs\\.s3a\\.(access|secret))-key$", "$1.key")
                        .replace("fs.s3a.path-style-access", "fs.s3a.path.style.access"),
                    value));
    return spelled;
  }

  static String keyOf(String bucket, String setting) {
    return "fs.s3a.bucket." + bucket + "." + setting;
  }

  private String get(String bucket, String setting) {
    String variable = VARIABLES.get(setting);
    String otherwise =
        variable == null ? "" : Objects.requireNonNullElse(System.getenv(variable), "");
    return settings.getString(
        keyOf(bucket, setting), settings.getString("fs.s3a." + setting, otherwise));
  }

  /** Which store has a bucket. It is empty for AWS, where a bucket's name is unique. */
  String storeOf(String bucket) {
    String host = get(bucket, "endpoint").strip().replaceAll("^https?://|/+$", "");
    return host.endsWith(".amazonaws.com") ? "" : host;
  }

  /** Whether other settings reach a bucket in the same store, and with the same keys. */
  boolean agreesWith(S3Settings other, String bucket) {
    return storeOf(bucket).equals(other.storeOf(bucket))
        && VARIABLES.keySet().stream()
            .allMatch(key -> get(bucket, key).equals(other.get(bucket, key)));
  }

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return "S3Settings";
  }
}
