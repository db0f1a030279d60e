package io.ingot.job.source;

import io.ingot.sink.storage.Location;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Which files a job reads. */
public sealed interface InputSpec {
  /**
   * Files, folders and globs, each of which must match something.
   *
   * @param wanted which of the files that they lead to are read
   */
  record Globs(List<String> patterns, Predicate<Location> wanted) implements InputSpec {}

  /**
   * The folders of some times, such as {@code y=2024/m=03/d=01}, under one root.
   *
   * @param filePattern what a file's whole URI must match
   */
  record TimeFolders(String root, List<String> folders, Pattern filePattern) implements InputSpec {}
}
