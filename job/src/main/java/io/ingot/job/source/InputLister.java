package io.ingot.job.source;

import com.google.common.base.Splitter;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Finds a job's files. Each is listed once, however many paths or links lead to it. */
public final class InputLister {
  private static final int MISSING_SHOWN = 5;
  private static final Pattern ROOT = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]+:(?://[^/]*)?)?/");

  private final Function<String, Location> resolver;
  private final @Nullable Location output;
  private final Consumer<String> warnings;
  private final Map<Location, Location.Entry> files = new LinkedHashMap<>();

  /**
   * Creates a lister for one job.
   *
   * @param resolver finds the place that a path without wildcards names
   * @param output the job's own output, which a folder above it must not pull in
   */
  public InputLister(
      Function<String, Location> resolver, @Nullable Location output, Consumer<String> warnings) {
    this.resolver = resolver;
    this.output = output;
    this.warnings = warnings;
  }

  public List<Location.Entry> list(List<InputSpec> inputs) {
    try {
      for (InputSpec input : inputs) {
        if (input instanceof InputSpec.Globs globs) {
          for (String pattern : globs.patterns()) {
            addMatches(pattern, globs.wanted());
          }
        } else {
          addTimeFolders((InputSpec.TimeFolders) input);
        }
      }
    } catch (IOException e) {
      throw new IngotException(
          "cannot list the input: " + e.getClass().getSimpleName() + ": " + e.getMessage(), e);
    }
    return List.copyOf(files.values());
  }

  private void addMatches(String pattern, Predicate<Location> wanted) throws IOException {
    Matcher root = ROOT.matcher(pattern);
    int rootEnd = root.lookingAt() ? root.end() : 0;
    Location start = resolver.apply(pattern.substring(0, rootEnd));
    List<Location> matches = List.of(start);
    for (String part :
        Splitter.on('/').omitEmptyStrings().split(pattern.substring(rootEnd).replace("\\/", "/"))) {
      matches = step(matches, part);
    }
    boolean found = false;
    for (Location match : matches) {
      Location.Entry entry = match.entry();
      if (entry != null) {
        found = true;
        add(entry, wanted, new HashSet<>());
      }
    }
    if (!found) {
      throw new IngotException(
          "the input path " + pattern + " matches nothing" + (rootEnd == 0 ? " in " + start : ""));
    }
  }

  private List<Location> step(List<Location> folders, String part) throws IOException {
    String literal = Glob.literal(part);
    if (literal != null) {
      return folders.stream().map(folder -> Location.of(folder.child(literal).uri())).toList();
    }
    Predicate<String> matches;
    try {
      matches = Glob.compile(part).asMatchPredicate();
    } catch (PatternSyntaxException e) {
      throw new UsageException(
          "the input path has a malformed pattern "
              + Messages.quote(part)
              + ": "
              + e.getDescription());
    }
    List<Location> found = new ArrayList<>();
    for (Location folder : folders) {
      folder.list(matches.and(InputLister::isVisible)).stream()
          .map(Location.Entry::location)
          .filter(match -> !match.equals(output))
          .forEach(found::add);
    }
    return found;
  }

  private void addTimeFolders(InputSpec.TimeFolders input) throws IOException {
    Location root = resolver.apply(input.root());
    List<String> missing = new ArrayList<>();
    boolean found = false;
    for (String folder : input.folders()) {
      Location.Entry entry = Location.of(root.child(folder).uri()).entry();
      if (entry == null) {
        missing.add(folder);
      } else {
        found |=
            add(entry, file -> input.filePattern().matcher(file.uri()).matches(), new HashSet<>());
      }
    }
    String gaps =
        missing.size()
            + " of "
            + Messages.count(input.folders().size(), "input folder")
            + " missing in "
            + root
            + ": "
            + String.join(", ", missing.subList(0, Math.min(MISSING_SHOWN, missing.size())))
            + (missing.size() > MISSING_SHOWN ? ", ..." : "");
    if (!found) {
      throw new IngotException(
          missing.size() == input.folders().size()
              ? gaps
              : "no file in the folders under "
                  + root
                  + " matches the filePattern "
                  + input.filePattern()
                  + ", which must match the whole path");
    }
    if (!missing.isEmpty()) {
      warnings.accept(gaps);
    }
  }

  /** Adds a file, or the files below a folder, and returns whether there was any. */
  private boolean add(Location.Entry entry, Predicate<Location> wanted, Set<Location> foldersSeen)
      throws IOException {
    Location canonical = entry.location().canonical();
    if (!entry.isFolder()) {
      boolean taken = wanted.test(entry.location());
      if (taken) {
        files.putIfAbsent(canonical, entry);
      }
      return taken;
    }
    boolean found = false;
    if (foldersSeen.add(canonical)) {
      for (Location.Entry child : entry.location().list(InputLister::isVisible)) {
        found |= !child.location().equals(output) && add(child, wanted, foldersSeen);
      }
    }
    return found;
  }

  private static boolean isVisible(String name) {
    return !name.startsWith(".") && !name.startsWith("_");
  }
}
