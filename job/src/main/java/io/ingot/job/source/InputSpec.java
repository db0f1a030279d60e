package io.ingot.job.source;

import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which files a job reads. Each kind of source lists its own. */
public interface InputSpec {
  void addTo(InputLister lister) throws IOException;

  /**
   * Which of the files that a path leads to are read, and what their rows are told about them.
   *
   * @param hadoopRules whether names that start with {@code _} or {@code .} are skipped. Otherwise
   *     the rules are those of Druid's native sources, which skip empty files
   */
  record Selection(
      boolean hadoopRules,
      Predicate<Location> wanted,
      Function<Location, Map<String, @Nullable String>> systemFields) {
    public static Selection ofHadoop(Predicate<Location> wanted) {
      return new Selection(true, wanted, file -> Map.of());
    }
  }

  /** Files, folders and globs, each of which must match something. */
  record Globs(List<String> patterns, Selection selection) implements InputSpec {
    @Override
    public void addTo(InputLister lister) throws IOException {
      for (String pattern : patterns) {
        lister.addMatches(pattern, selection);
      }
    }
  }

  /**
   * The folders of some times, such as {@code y=2024/m=03/d=01}, under one root.
   *
   * @param filePattern what a file's whole URI must match
   */
  record TimeFolders(String root, List<String> folders, Pattern filePattern) implements InputSpec {
    @Override
    public void addTo(InputLister lister) throws IOException {
      lister.addTimeFolders(this);
    }
  }
}
