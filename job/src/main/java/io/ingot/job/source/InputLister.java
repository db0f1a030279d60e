package io.ingot.job.source;

import com.google.common.base.Splitter;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.sink.commit.CommitLog;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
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
  private final boolean isText;
  private final boolean readsHere;
  private final Map<String, String> identities = new HashMap<>();
  private final List<FileSplit> splits = new ArrayList<>();

  /**
   * What the sources hold at this moment.
   *
   * @param splits one for each file
   * @param identities a text for each file, which is the same for as long as the file is
   */
  public record Listing(List<FileSplit> splits, List<String> identities) {}

  /**
   * Creates a lister for one job.
   *
   * @param resolver finds the place that a path without wildcards names
   * @param output the job's own output, which a folder above it must not pull in
   * @param readsHere whether this machine reads the files. Others may know them by other inodes
   */
  public InputLister(
      Function<String, Location> resolver,
      @Nullable Location output,
      boolean isText,
      boolean readsHere,
      Consumer<String> warnings) {
    this.resolver = resolver;
    this.output = output;
    this.isText = isText;
    this.readsHere = readsHere;
    this.warnings = warnings;
  }

  public Listing list(List<InputSpec> inputs) {
    try {
      for (InputSpec input : inputs) {
        input.addTo(this);
      }
    } catch (IOException e) {
      throw new IngotException(
          "cannot list the input: " + e.getClass().getSimpleName() + ": " + e.getMessage(), e);
    }
    return new Listing(List.copyOf(splits), List.copyOf(identities.values()));
  }

  /** Adds a file, unless one with the same key is there. */
  void add(String key, String identity, InputFile file, long bytes) {
    if (identities.putIfAbsent(key, identity) == null) {
      splits.add(FileSplit.of(file, bytes, isText));
    }
  }

  void addMatches(String pattern, InputSpec.Selection selection) throws IOException {
    Matcher root = ROOT.matcher(pattern);
    int rootEnd = root.lookingAt() ? root.end() : 0;
    Location start = resolver.apply(pattern.substring(0, rootEnd));
    List<Location> matches = List.of(start);
    for (String part :
        Splitter.on('/').omitEmptyStrings().split(pattern.substring(rootEnd).replace("\\/", "/"))) {
      matches = step(matches, part, selection);
    }
    boolean found = false;
    for (Location match : matches) {
      Location.Entry entry = match.entry();
      if (entry != null) {
        found = true;
        addAll(entry, selection, new HashSet<>());
      }
    }
    if (!found) {
      throw new IngotException(
          "the input path " + pattern + " matches nothing" + (rootEnd == 0 ? " in " + start : ""));
    }
  }

  private List<Location> step(List<Location> folders, String part, InputSpec.Selection selection)
      throws IOException {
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
      children(folder, matches, selection).forEach(match -> found.add(match.location()));
    }
    return found;
  }

  /** A time may have had no events, so a missing folder is no error, as in Druid. */
  void addTimeFolders(InputSpec.TimeFolders input) throws IOException {
    Location root = resolver.apply(input.root());
    InputSpec.Selection selection =
        InputSpec.Selection.ofHadoop(file -> input.filePattern().matcher(file.uri()).matches());
    List<String> missing = new ArrayList<>();
    boolean found = false;
    for (String folder : input.folders()) {
      Location.Entry entry = Location.of(root.child(folder).uri()).entry();
      if (entry == null) {
        missing.add(folder);
      } else {
        found |= addAll(entry, selection, new HashSet<>());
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
  private boolean addAll(
      Location.Entry entry, InputSpec.Selection selection, Set<Location> foldersSeen)
      throws IOException {
    if (!entry.isFolder()) {
      boolean taken = selection.wanted().test(entry.location());
      if (taken) {
        addFile(entry, selection);
      }
      return taken;
    }
    boolean found = false;
    if (foldersSeen.add(entry.location().canonical())) {
      for (Location.Entry child : children(entry.location(), name -> true, selection)) {
        found |= addAll(child, selection, foldersSeen);
      }
    }
    return found;
  }

  private void addFile(Location.Entry entry, InputSpec.Selection selection) throws IOException {
    Location location = entry.location();
    String key = location.canonical().uri();
    String identity = location.uri() + " " + entry.bytes() + " " + entry.modified();
    if (entry.bytes() > 0 || selection.hadoopRules()) {
      InputEntity entity = StoredEntity.of(entry, readsHere ? StoredEntity.fileKey(location) : "");
      add(
          key,
          identity,
          new InputFile(location, entity, selection.systemFields().apply(location)),
          entry.bytes());
    } else if (!FileNames.isHidden(location.name())) {
      identities.putIfAbsent(key, identity);
    }
  }

  /** What a folder or a wildcard leads to. A path that names a skipped file itself reads it. */
  private List<Location.Entry> children(
      Location folder, Predicate<String> names, InputSpec.Selection selection) throws IOException {
    Predicate<String> skipped =
        selection.hadoopRules() ? FileNames::isHidden : FileNames::isMetadata;
    List<Location.Entry> children = new ArrayList<>();
    for (Location.Entry child : folder.list(names.and(skipped.negate()))) {
      Location location = child.location();
      if (FileNames.isUncommitted(location.name())) {
        if (location.find(name -> true).stream().anyMatch(selection.wanted())) {
          warnings.accept(
              location + " is skipped, as it holds what another program has not committed");
        }
      } else if (!location.equals(output) && !(child.isFolder() && isBesideOutput(location))) {
        children.add(child);
      }
    }
    return children;
  }

  /** Whether a folder is Ingot's output for another datasource, such as one of the job's views. */
  private boolean isBesideOutput(Location folder) throws IOException {
    return output != null
        && output.parent().child(folder.name()).equals(folder)
        && new CommitLog(folder).exists();
  }
}
