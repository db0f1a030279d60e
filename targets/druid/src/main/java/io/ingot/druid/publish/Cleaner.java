package io.ingot.druid.publish;

import io.ingot.core.Messages;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Run;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.RunStart;
import io.ingot.sink.storage.SegmentPaths;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that Ingot staged and never committed. A file is a leftover only if all of this
 * holds: its name is one that a recorded run makes; that run is over; it has no descriptor; no
 * commit in deep storage lists it; and the Druid that the run published to does not know it.
 *
 * @param druid null if no Druid can be asked
 * @param presumedDead the age at which a run counts as over although nothing shows that it is
 */
public record Cleaner(
    Location folder, @Nullable LivePublisher druid, @Nullable Duration presumedDead) {

  /** What was found, and for each run that could not be judged, why. */
  public record Findings(List<Location.Entry> leftovers, List<String> undecided) {}

  /** Lists the leftovers, and deletes them if asked to. */
  public Findings clean(boolean delete) throws IOException {
    List<Location.Entry> named = new ArrayList<>();
    for (Location.Entry entry : folder.list()) {
      named.addAll(entry.isFolder() ? entry.location().list() : List.of(entry));
    }
    Findings findings = new Findings(new ArrayList<>(), new ArrayList<>());
    for (Run run : Run.list(folder)) {
      List<Location.Entry> staged = uncommitted(run, filesOf(run, named));
      String obstacle = staged.isEmpty() ? null : obstacle(run);
      if (obstacle != null) {
        findings.undecided.add(
            Messages.count(staged.size(), "file")
                + " of the run "
                + run.name()
                + " kept: "
                + obstacle);
      } else if (!staged.isEmpty()) {
        findings.leftovers.addAll(delete ? delete(run, staged) : unknownToDruid(run, staged));
      }
    }
    return findings;
  }

  private static List<Location.Entry> filesOf(Run run, List<Location.Entry> named)
      throws IOException {
    List<Location.Entry> files = new ArrayList<>();
    for (Location.Entry entry :
        named.stream().filter(entry -> run.owns(entry.location())).toList()) {
      Location.Entry file =
          entry.isFolder() ? entry.location().child(SegmentPaths.ZIP).entry() : entry;
      if (file != null
          && (!entry.isFolder()
              || entry.location().child(SegmentPaths.DESCRIPTOR).entry() == null)) {
        files.add(file);
      }
    }
    return files;
  }

  /**
   * Leaves out what deep storage alone shows to be committed. The rejects of a committed run stay
   * too.
   */
  private List<Location.Entry> uncommitted(Run run, List<Location.Entry> files) throws IOException {
    if (files.isEmpty()) {
      return files;
    }
    RunStart start = run.readStart();
    Set<String> committed = new HashSet<>();
    run.receipts()
        .forEach(
            receipt ->
                receipt.segments().forEach(segment -> committed.add(Descriptors.path(segment))));
    if (start != null && start.target().equals(StoragePublisher.ADDRESS)) {
      run.records().forEach(record -> committed.addAll(record.paths()));
    }
    return without(committed, files);
  }

  private List<Location.Entry> without(Set<String> committed, List<Location.Entry> files) {
    return files.stream()
        .filter(file -> isZip(file) ? !committed.contains(path(file)) : committed.isEmpty())
        .toList();
  }

  private @Nullable String obstacle(Run run) throws IOException {
    RunStart start = run.readStart();
    if (start == null) {
      return "its started.json is missing";
    }
    if (run.mayBeRunning(presumedDead)) {
      return "it may still be running, as " + start.describe() + "; if it is not, use --older-than";
    }
    if (!start.target().equals(StoragePublisher.ADDRESS)
        && (druid == null || !druid.address().equals(start.target()))) {
      return "only "
          + start.target()
          + " can tell whether they are committed; name it with --overlord or --spec";
    }
    return null;
  }

  private List<Location.Entry> unknownToDruid(Run run, List<Location.Entry> files)
      throws IOException {
    if (druid == null) {
      return files;
    }
    Set<String> paths =
        files.stream()
            .filter(Cleaner::isZip)
            .map(this::path)
            .collect(Collectors.toCollection(HashSet::new));
    run.records().forEach(record -> paths.addAll(record.paths()));
    if (paths.isEmpty()) {
      return files;
    }
    List<Interval> intervals = paths.stream().map(SegmentPaths::intervalOf).distinct().toList();
    return without(
        druid.ask(() -> KnownFiles.find(druid.catalog(), folder.name(), paths, intervals)).keySet(),
        files);
  }

  /**
   * Marks the run, fences it, and only then looks once more, so that no commit can slip between.
   */
  private List<Location.Entry> delete(Run run, List<Location.Entry> staged) throws IOException {
    run.markAbandoned();
    if (druid != null) {
      druid.ask(
          () -> {
            druid.catalog().fence(folder.name(), run.job());
            return run;
          });
    }
    List<Location.Entry> leftovers = unknownToDruid(run, uncommitted(run, staged));
    Set<String> paths = leftovers.stream().map(this::path).collect(Collectors.toSet());
    // Records go first: one whose files are gone would look like a commit that Druid has since
    // killed.
    boolean committed = false;
    for (CommitRecord record : run.records()) {
      if (record.paths().stream().anyMatch(paths::contains)) {
        run.remove(record);
      } else {
        committed = true;
      }
    }
    if (committed) {
      run.unmarkAbandoned();
    }
    for (Location.Entry file : leftovers) {
      file.location().delete();
      if (isZip(file)) {
        file.location().parent().deleteIfEmpty();
      }
    }
    return leftovers;
  }

  private static boolean isZip(Location.Entry file) {
    return file.location().name().equals(SegmentPaths.ZIP);
  }

  private String path(Location.Entry file) {
    return file.location().pathBelow(folder);
  }
}
