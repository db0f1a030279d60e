package io.ingot.sink.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.core.IngotException;
import io.ingot.core.UsageException;
import io.ingot.io.storage.FileConflictException;
import io.ingot.io.storage.Location;
import io.ingot.io.storage.StorageCalls;
import io.ingot.io.storage.StoredJson;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.util.function.ThrowingConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table's commits, in its folder in deep storage. An entry is a folder of small files, and is
 * found by its name alone, so no start or commit has to list the log.
 *
 * <pre>
 * _target.json                      the type of the table's target
 * _runs/TIME-JOB-KEY/               the entry of a batch's run
 * _stream/NUMBER/                   the entry of a stream's commit
 *     commit-ID.json                a CommitRecord
 *     receipt-TARGET.json           a Receipt
 *     started.json, ended, abandoned    for a run: see LogEntry
 * _runs/folded/DAY/HASH.json        old entries, whose folders are gone
 * _stream/folded/BLOCK/HASH.json    likewise
 * </pre>
 *
 * @param folder the table's folder
 */
public record CommitLog(Location folder) implements Serializable {
  /** How many of a stream's entries are folded into one file. */
  static final int BLOCK = 100;

  private static final Logger LOG = LoggerFactory.getLogger(CommitLog.class);
  private static final int FORMAT = 2;
  private static final String START = "started.json";
  private static final String ENDED = "ended";
  private static final String ABANDONED = "abandoned";
  private static final String FOLDED = "folded";
  private static final Pattern RECORD_FILE =
      Pattern.compile("(commit|receipt|pending|landed)(-[\\w-]+)?\\.json");

  /** The logs of the tables at or just below a folder. */
  public static List<CommitLog> under(Location folder) throws IOException {
    if (new CommitLog(folder).exists()) {
      return List.of(new CommitLog(folder));
    }
    List<CommitLog> found = new ArrayList<>();
    for (Location.Entry child : folder.list()) {
      if (child.isFolder() && new CommitLog(child.location()).exists()) {
        found.add(new CommitLog(child.location()));
      }
    }
    return found;
  }

  /** Whether a job has written a log in the folder. */
  public boolean exists() throws IOException {
    return runs().entry() != null || stream().entry() != null;
  }

  /** The type of the target whose files the folder holds, if it holds any. */
  public Optional<String> targetType() throws IOException {
    if (typeFile().entry() != null) {
      return Optional.of(StoredJson.read(typeFile(), "target", String.class));
    }
    return exists() ? Optional.of(Format1.UNNAMED_TARGET) : Optional.empty();
  }

  /** Reserves the folder for one type of target, or fails if it holds another's files. */
  void reserveFor(String type) throws IOException {
    Optional<String> holder = targetType();
    if (holder.isEmpty()) {
      StoredJson.create(typeFile(), "target", type);
    } else if (!holder.get().equals(type)) {
      throw new UsageException(
          folder + " holds a table for " + holder.get() + "; give another --output");
    }
  }

  private Location typeFile() {
    return folder.child("_target.json");
  }

  /** An entry, which is empty if nothing was written under its name. */
  public LogEntry read(String name) throws IOException {
    // A fold writes its file before it deletes any, so reading in this order misses nothing.
    LogEntry entry = readUnfolded(name);
    LogEntry folded = readFolded(blockOf(name)).get(name);
    return folded == null ? entry : entry.merge(folded);
  }

  /** Every run, oldest first. */
  List<LogEntry> readRuns() throws IOException {
    List<LogEntry> all = new ArrayList<>();
    scan(runs(), "", all::add);
    return all;
  }

  /**
   * Visits the entries of a part of the log that follow a name, in order, with one block in memory
   * at a time.
   */
  void scan(Location part, String after, ThrowingConsumer<LogEntry, IOException> visitor)
      throws IOException {
    NavigableMap<Location, List<String>> blocks = byBlock(unfolded(part));
    part.child(FOLDED).list().forEach(block -> blocks.putIfAbsent(block.location(), List.of()));
    for (Map.Entry<Location, List<String>> block :
        (after.isEmpty() ? blocks : blocks.tailMap(blockOf(after))).entrySet()) {
      NavigableMap<String, LogEntry> entries = new ConcurrentSkipListMap<>();
      StorageCalls.forEach(block.getValue(), name -> entries.put(name, readUnfolded(name)));
      readFolded(block.getKey())
          .forEach((name, folded) -> entries.merge(name, folded, LogEntry::merge));
      for (LogEntry entry : entries.tailMap(after, false).values()) {
        visitor.accept(entry);
      }
    }
  }

  /** The names of the entries that have a folder, in order. */
  List<String> unfolded(Location part) throws IOException {
    return part.list(RunId.NAME.asMatchPredicate().or(LogEntry::namesStreamCommit)).stream()
        .map(entry -> entry.location().name())
        .toList();
  }

  private LogEntry readUnfolded(String name) throws IOException {
    List<CommitRecord> records = new ArrayList<>();
    List<Receipt> receipts = new ArrayList<>();
    Format1 old = new Format1(folder.name());
    Set<String> files = new HashSet<>();
    RunStart start = null;
    for (Location.Entry file : folderOf(name).list(child -> !child.startsWith("."))) {
      files.add(file.location().name());
      Matcher kind = RECORD_FILE.matcher(file.location().name());
      try {
        if (file.location().name().equals(START)) {
          start = StoredJson.read(file.location(), "start", RunStart.class);
        } else if (kind.matches()) {
          StoredJson.Document document = StoredJson.read(file.location(), kind.group(1));
          if (document.format() < FORMAT) {
            old.add(document, file.modified());
          } else if (kind.group(1).equals("commit")) {
            records.add(document.as(CommitRecord.class));
          } else {
            receipts.add(document.as(Receipt.class));
          }
        }
      } catch (FileNotFoundException e) {
        if (file.location().entry() != null) {
          throw e; // it is unreadable, and not merely folded or withdrawn since the listing
        }
      }
    }
    return new LogEntry(
            name, start, files.contains(ENDED), files.contains(ABANDONED), records, receipts)
        .merge(old.toEntry(name));
  }

  private static Map<String, LogEntry> readFolded(Location block) throws IOException {
    Map<String, LogEntry> entries = new HashMap<>();
    for (Location.Entry file : block.list(name -> name.matches("\\w+\\.json"))) {
      for (LogEntry entry : StoredJson.read(file.location(), FOLDED, LogEntry[].class)) {
        entries.merge(entry.name(), entry, LogEntry::merge);
      }
    }
    return entries;
  }

  /** Moves entries from their folders into one file for each block. It is safe to repeat. */
  void fold(List<String> names) throws IOException {
    for (List<String> block : byBlock(names).values()) {
      Map<String, List<Location.Entry>> files = new ConcurrentSkipListMap<>();
      Map<String, LogEntry> entries = new ConcurrentSkipListMap<>();
      // Only the files that were listed before the entry was read are deleted.
      StorageCalls.forEach(
          block,
          name -> {
            List<Location.Entry> listed = folderOf(name).list();
            if (!listed.isEmpty()) {
              files.put(name, listed);
              entries.put(name, readUnfolded(name));
            }
          });
      if (!entries.isEmpty()) {
        writeFolded(List.copyOf(entries.values()));
        LOG.info("Folded {} entries of the commit log in {}", entries.size(), folder);
      }
      StorageCalls.forEach(
          block,
          name -> {
            for (Location.Entry file : files.getOrDefault(name, List.of())) {
              file.location().delete();
            }
            folderOf(name).deleteIfEmpty();
          });
    }
  }

  void writeFolded(List<LogEntry> entriesOfOneBlock) throws IOException {
    byte[] bytes = StoredJson.encode(FOLDED, FORMAT, entriesOfOneBlock);
    blockOf(entriesOfOneBlock.get(0).name())
        .child(SegmentPaths.hash(new String(bytes, UTF_8), 16) + ".json")
        .createOnce(bytes);
  }

  private NavigableMap<Location, List<String>> byBlock(List<String> names) {
    return names.stream()
        .collect(Collectors.groupingBy(this::blockOf, TreeMap::new, Collectors.toList()));
  }

  private Location blockOf(String name) {
    return LogEntry.namesStreamCommit(name)
        ? stream()
            .child(FOLDED)
            .child(StreamLog.name((Long.parseLong(name) - 1) / BLOCK * BLOCK + 1))
        : runs().child(FOLDED).child(name.substring(0, name.indexOf('T')));
  }

  static byte[] encode(CommitRecord record) throws IOException {
    return StoredJson.encode("commit", FORMAT, record);
  }

  Location fileOf(String name, CommitRecord record) {
    return folderOf(name).child("commit-" + record.id() + ".json");
  }

  /**
   * Writes a receipt unless the entry has one from that target, and returns the one that stands.
   */
  Receipt add(String name, Receipt receipt) throws IOException {
    Optional<Receipt> earlier = read(name).receiptFrom(receipt.target());
    if (earlier.isPresent()) {
      return earlier.get();
    }
    Location file =
        folderOf(name).child("receipt-" + SegmentPaths.hash(receipt.target(), 8) + ".json");
    try {
      file.createOnce(StoredJson.encode("receipt", FORMAT, receipt));
      return receipt;
    } catch (FileConflictException e) {
      return StoredJson.read(file, "receipt", Receipt.class);
    }
  }

  void markStarted(RunId run, RunStart start) throws IOException {
    StoredJson.create(folderOf(run.name()).child(START), "start", start);
  }

  /** Says that a run writes nothing more, unless it never started. */
  void markEnded(RunId run) throws IOException {
    if (folderOf(run.name()).child(START).entry() != null) {
      folderOf(run.name()).child(ENDED).createOnce(new byte[0]);
    }
  }

  /** The file whose existence says that the cleaner has taken a run for dead. */
  Location abandonedMark(String name) {
    return folderOf(name).child(ABANDONED);
  }

  /** The cleaner marks a run and then looks for its commit, so a run calls this after recording. */
  void checkNotAbandoned(String name) throws IOException {
    if (abandonedMark(name).entry() != null) {
      throw new IngotException(
          "ingot clean has taken the run "
              + name
              + " for dead and deletes its files; run the job again");
    }
  }

  /** The folder of an entry. A run also keeps its counters and its report there. */
  public Location folderOf(String name) {
    return (LogEntry.namesStreamCommit(name) ? stream() : runs()).child(name);
  }

  Location runs() {
    return folder.child("_runs");
  }

  Location stream() {
    return folder.child("_stream");
  }
}
