package io.ingot.sink.storage;

import io.ingot.core.IngotException;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job, and its files below the table's folder. Only the report is ever written twice.
 *
 * <pre>
 * _runs/TIME-JOB-KEY/started.json                a RunStart
 * _runs/TIME-JOB-KEY/books.json                  what became of the input rows
 * _runs/TIME-JOB-KEY/KIND-ID.json                a target's own records
 * _runs/TIME-JOB-KEY/report.json              what the command printed, or would have
 * _runs/TIME-JOB-KEY/ended                       the run writes nothing more
 * _runs/TIME-JOB-KEY/abandoned                   clean is deleting its files, so it must not commit
 * START_END/SHARD_KEY_ATTEMPT/index.zip          a segment
 * rejects-KEY-ATTEMPT.jsonl                      bad rows
 * </pre>
 *
 * JOB is a hash of the spec and the input listing, which a rerun shares. KEY is this run's alone.
 */
public class RunFolder implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String RUNS = "_runs";
  private static final Pattern NAME =
      Pattern.compile("\\d{8}T\\d{6}\\.\\d{3}Z-[0-9a-f]{16}-[0-9a-f]{16}");

  private final Location folder;
  private final String name;

  protected RunFolder(RunFolder same) {
    this(same.folder, same.name);
  }

  private RunFolder(Location folder, String name) {
    this.folder = folder;
    this.name = name;
  }

  /** Names a new run in a table's folder. Nothing is written until {@link #start}. */
  public static RunFolder create(Location folder, String jobDescription) {
    return new RunFolder(
        folder,
        SegmentPaths.TIME.print(System.currentTimeMillis())
            + "-"
            + SegmentPaths.hash(jobDescription, 16)
            + "-"
            + SegmentPaths.random(16));
  }

  /** The runs in a table's folder, oldest first. */
  public static List<RunFolder> all(Location folder) throws IOException {
    return folder.child(RUNS).list(NAME.asMatchPredicate()).stream()
        .map(entry -> new RunFolder(folder, entry.location().name()))
        .toList();
  }

  /** The table's folder. */
  public Location folder() {
    return folder;
  }

  public String name() {
    return name;
  }

  /** The datasources' folders at or just below a folder. */
  public static List<Location> dataSourceFolders(Location folder) throws IOException {
    if (hasRecords(folder)) {
      return List.of(folder);
    }
    List<Location> found = new ArrayList<>();
    for (Location.Entry child : folder.list()) {
      if (child.isFolder() && hasRecords(child.location())) {
        found.add(child.location());
      }
    }
    return found;
  }

  public static boolean hasRecords(Location folder) throws IOException {
    return folder.child(RUNS).entry() != null || folder.child(SegmentPaths.STREAM).entry() != null;
  }

  public Instant started() {
    return Instant.ofEpochMilli(SegmentPaths.TIME.parseMillis(part(0)));
  }

  public String job() {
    return part(1);
  }

  public String key() {
    return part(2);
  }

  /** Whether a segment's folder, or a rejects file, has a name that only this run makes. */
  public boolean owns(Location location) {
    return location
        .name()
        .matches("\\d+_" + key() + "_[0-9a-f]{8}|" + rejectsPrefix() + "[0-9a-f]{8}\\.jsonl");
  }

  /** Where the job says what became of its input. */
  public Location books() {
    return own().child("books.json");
  }

  /** Where the job leaves what {@code ingot run} prints. */
  public Location report() {
    return own().child("report.json");
  }

  /** The start of the names of the run's rejects files. */
  public String rejectsPrefix() {
    return SegmentPaths.rejectsPrefix(key());
  }

  public void start(RunStart start) throws IOException {
    StoredJson.create(own().child("started.json"), "start", start);
  }

  /** Null if the run died before it had started. */
  public @Nullable RunStart readStart() throws IOException {
    return has("started.json")
        ? StoredJson.read(own().child("started.json"), "start", RunStart.class)
        : null;
  }

  public void markEnded() throws IOException {
    mark("ended");
  }

  public boolean hasEnded() throws IOException {
    return has("ended");
  }

  public void markAbandoned() throws IOException {
    mark("abandoned");
  }

  public boolean isAbandoned() throws IOException {
    return has("abandoned");
  }

  /** Takes the mark back from a run that turned out to have committed. */
  public void unmarkAbandoned() throws IOException {
    own().child("abandoned").delete();
  }

  /** Writes a record, and returns false if it was already there. */
  public boolean addOnce(String kind, String id, Object contents) throws IOException {
    String file = kind + "-" + id + ".json";
    boolean fresh = !has(file);
    if (fresh) {
      StoredJson.create(own().child(file), kind, contents);
    }
    return fresh;
  }

  public <T> List<T> readAll(String kind, Class<T> type) throws IOException {
    List<T> all = new ArrayList<>();
    for (Location.Entry entry :
        own().list(file -> file.startsWith(kind + "-") && file.endsWith(".json"))) {
      all.add(StoredJson.read(entry.location(), kind, type));
    }
    return all;
  }

  private void mark(String file) throws IOException {
    own().child(file).createOnce(new byte[0]);
  }

  private boolean has(String file) throws IOException {
    return own().child(file).entry() != null;
  }

  /** The folder of its records. */
  public Location own() {
    return folder.child(RUNS).child(name);
  }

  private String part(int index) {
    return name.split("-", -1)[index];
  }

  /** Clean marks a run and then looks for its commit, so this comes after that can be found. */
  public void checkNotAbandoned() throws IOException {
    if (isAbandoned()) {
      throw new IngotException(
          "ingot clean has taken the run "
              + name
              + " for dead and deletes its files; run the job again");
    }
  }

  /**
   * False if it has ended, if its process is known to have died, or if it is older than an age that
   * is given.
   */
  public boolean mayBeRunning(@Nullable Duration presumedDead) throws IOException {
    RunStart start = readStart();
    return !hasEnded()
        && (start == null || !start.processHasDied())
        && (presumedDead == null || started().plus(presumedDead).isAfter(Instant.now()));
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof RunFolder run && run.own().equals(own());
  }

  @Override
  public final int hashCode() {
    return own().hashCode();
  }
}
