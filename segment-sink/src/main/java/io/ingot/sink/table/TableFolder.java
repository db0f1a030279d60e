package io.ingot.sink.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.TreeRangeMap;
import io.ingot.core.UsageException;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.RunFolder;
import io.ingot.sink.storage.StoredJson;
import io.ingot.sink.storage.StreamLog;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.druid.java.util.common.Intervals;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/** The folder of a table that is not Druid's. Its records alone say which of its files count. */
public record TableFolder(Location folder) {
  static final String PENDING = "pending";
  public static final String LANDED = "landed";

  /**
   * For queries that still read replaced files, for clocks that are set back, and for slow uploads.
   */
  private static final Duration MARGIN = Duration.ofHours(24);

  /**
   * A committed file.
   *
   * @param hiddenBy the later commit that has replaced it, if any
   */
  public record Committed(Landed commit, Landed.File file, @Nullable Landed hiddenBy) {}

  /** Null if the folder is Druid's, or nobody's. */
  public @Nullable TargetKind kind() throws IOException {
    String holder = holder();
    return holder == null ? null : TargetKind.named(holder);
  }

  /** Fails if the folder holds another target's files. Druid's type is null. */
  public void claimFor(@Nullable String type) throws IOException {
    String holder = holder();
    if (holder == null ? type != null && RunFolder.hasRecords(folder) : !holder.equals(type)) {
      throw new UsageException(
          folder
              + " holds a table for "
              + Objects.requireNonNullElse(holder, "druid")
              + "; give another --output");
    } else if (holder == null && type != null) {
      StoredJson.create(marker(), "target", type);
    }
  }

  private @Nullable String holder() throws IOException {
    return marker().entry() == null ? null : StoredJson.read(marker(), "target", String.class);
  }

  private Location marker() {
    return folder.child("_target.json");
  }

  /** Oldest first. */
  public List<Committed> committed() throws IOException {
    List<Landed> commits = new ArrayList<>();
    for (RunFolder run : RunFolder.all(folder)) {
      commits.addAll(run.readAll(LANDED, Landed.class));
    }
    StreamLog log = new StreamLog(folder);
    for (long number = log.head(); number > 0; number--) {
      Optional.ofNullable(log.receipt(number, Landed.class)).ifPresent(commits::add);
    }
    commits.sort(Comparator.comparingLong(Landed::millis).reversed());
    Deque<Committed> files = new ArrayDeque<>();
    Map<String, Landed> partitions = new HashMap<>();
    RangeMap<Long, Landed> times = TreeRangeMap.create();
    for (Landed commit : commits) {
      for (Landed.File file : Lists.reverse(commit.segments())) {
        Interval interval = Intervals.of(file.interval());
        Landed atEnd = times.get(interval.getEndMillis() - 1);
        files.addFirst(
            new Committed(
                commit,
                file,
                !file.partition().isEmpty()
                    ? partitions.get(file.partition())
                    : atEnd == null ? null : times.get(interval.getStartMillis())));
      }
      for (Landed.File file : commit.replaces() ? commit.segments() : List.<Landed.File>of()) {
        Interval interval = Intervals.of(file.interval());
        partitions.put(file.partition(), commit);
        times.put(Range.closedOpen(interval.getStartMillis(), interval.getEndMillis()), commit);
      }
    }
    return List.copyOf(files);
  }

  void deleteHidden() throws IOException {
    for (Committed file : committed()) {
      if (file.hiddenBy != null) {
        delete(folder.child(file.file.path()));
      }
    }
  }

  private static void delete(Location file) throws IOException {
    if (file.entry() != null) {
      file.delete();
      file.parent().deleteIfEmpty();
    }
  }

  /**
   * Lists, and deletes if asked to, the files that were never committed by a run that is over, and
   * those that a server was told to read no more, long enough ago.
   *
   * @param age after which a run counts as over and a replaced file as unread; null for a day, for
   *     the latter only
   */
  public List<Location.Entry> clean(boolean delete, @Nullable Duration age) throws IOException {
    TargetKind kind = requireNonNull(kind());
    Map<String, RunFolder> runs =
        RunFolder.all(folder).stream().collect(Collectors.toMap(RunFolder::key, run -> run));
    Map<String, Committed> committed =
        committed().stream()
            .collect(
                Collectors.toMap(
                    file -> file.file.path(), file -> file, (earlier, later) -> later));
    long unreadSince =
        System.currentTimeMillis() - Objects.requireNonNullElse(age, MARGIN).toMillis();
    long streamedUpTo =
        committed.values().stream()
                .filter(file -> !file.commit.replaces())
                .mapToLong(file -> file.commit.millis())
                .max()
                .orElse(0)
            - MARGIN.toMillis();
    Set<String> pending = pendingInStream();
    List<Location.Entry> leftovers = new ArrayList<>();
    for (Location file : folder.find(name -> true)) {
      String key = kind.writerOf(file);
      Location.Entry entry = key == null ? null : file.entry();
      if (entry == null) {
        continue;
      }
      Committed known = committed.get(file.pathBelow(folder));
      RunFolder run = runs.get(key);
      if (known != null
          ? isUnread(known, unreadSince)
          : run != null
              ? isOver(run, age, delete)
              : entry.modified() < streamedUpTo && !pending.contains(file.pathBelow(folder))) {
        leftovers.add(entry);
      }
    }
    for (Location.Entry file : delete ? leftovers : List.<Location.Entry>of()) {
      delete(file.location());
    }
    return leftovers;
  }

  private Set<String> pendingInStream() throws IOException {
    StreamLog log = new StreamLog(folder);
    return log.records(log.head(), LoggedTarget.Pending.class).stream()
        .flatMap(record -> record.paths().stream())
        .collect(Collectors.toSet());
  }

  /** Without a server, only the user knows where the table points. */
  private static boolean isUnread(Committed file, long since) {
    return file.hiddenBy != null
        && file.hiddenBy.millis() <= since
        && file.hiddenBy.target().equals(file.commit.target())
        && !file.commit.target().equals(TableWriter.NO_SERVER);
  }

  /**
   * A run that may have told its server, and did not live to say so, keeps its files. Marking it
   * first keeps it from doing so later.
   */
  private static boolean isOver(RunFolder run, @Nullable Duration age, boolean fences)
      throws IOException {
    if (!run.readAll(LANDED, Landed.class).isEmpty()) {
      return true;
    } else if (run.mayBeRunning(age) || !run.readAll(PENDING, JsonNode.class).isEmpty()) {
      return false;
    } else if (fences) {
      run.markAbandoned();
    }
    return run.readAll(PENDING, JsonNode.class).isEmpty();
  }
}
