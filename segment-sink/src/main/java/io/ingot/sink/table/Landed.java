package io.ingot.sink.table;

import java.util.List;

/**
 * A commit that a table has taken.
 *
 * @param target where it landed
 * @param millis when
 * @param replaces whether it hides earlier files of its partitions; else it only adds
 * @param replaced the server's names for what it hides
 * @param unchanged how many of its segments the server had already
 */
public record Landed(
    String target,
    long millis,
    boolean replaces,
    List<File> segments,
    List<String> replaced,
    int unchanged) {
  /**
   * One of its files.
   *
   * @param path below the table's folder
   * @param partition what is replaced as one, or empty if that is the interval
   */
  public record File(
      String path, String interval, String partition, int shard, long rows, long bytes) {}
}
