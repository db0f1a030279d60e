package io.ingot.sink.commit;

import java.io.Serializable;
import java.time.Instant;
import java.util.regex.Pattern;

/**
 * Names one run of a batch, as {@code TIME-JOB-KEY}. JOB is a hash of the spec and the input
 * listing, which a rerun shares. KEY belongs to this run alone, and is part of its files' names.
 */
public record RunId(String name) implements Serializable {
  static final Pattern NAME = Pattern.compile("\\d{8}T\\d{6}\\.\\d{3}Z-[0-9a-f]{16}-[0-9a-f]{16}");

  public static RunId create(String jobDescription) {
    return new RunId(
        SegmentPaths.TIME.print(System.currentTimeMillis())
            + "-"
            + SegmentPaths.hash(jobDescription, 16)
            + "-"
            + SegmentPaths.random(16));
  }

  public Instant started() {
    return Instant.ofEpochMilli(SegmentPaths.TIME.parseMillis(part(0)));
  }

  String job() {
    return part(1);
  }

  public String key() {
    return part(2);
  }

  private String part(int index) {
    return name.split("-", -1)[index];
  }
}
