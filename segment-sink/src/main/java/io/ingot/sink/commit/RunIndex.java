package io.ingot.sink.commit;

import io.ingot.io.storage.Location;
import io.ingot.io.storage.StorageCalls;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Finds the few runs that a new run must know of, without a listing of all runs. A run is entered
 * before its record is written. The index can be built again from the log.
 *
 * <pre>
 * _runs/index/appends/JOB/RUN    the run appends, so a rerun of its job must not
 * _runs/index/unfinished/RUN     the run commits in deep storage, and has not finished doing so
 * _runs/index/inputs/FILE/RUN    the run appends the input file whose name has this hash
 * _runs/index/undone/RUN         the run is taken back, so its files may be appended anew
 * _runs/index/complete           every run is entered
 * </pre>
 */
public record RunIndex(CommitLog log) {
  /** The runs of a job that have recorded an append, oldest first. */
  List<LogEntry> appendsOf(String job) throws IOException {
    List<LogEntry> entries = new ArrayList<>();
    for (LogEntry entry : read(appends(job))) {
      if (!isUndone(entry.name())) {
        entries.add(entry);
      }
    }
    return entries;
  }

  /** The runs that have recorded a commit in deep storage and not finished it, oldest first. */
  public List<LogEntry> unfinished() throws IOException {
    return read(unfinishedFolder());
  }

  /** The runs that have recorded an append of some of the same rows, oldest first. */
  List<LogEntry> readersOf(InputFiles wanted) throws IOException {
    Set<String> names = ConcurrentHashMap.newKeySet();
    StorageCalls.forEach(
        wanted.stamps().keySet(), file -> names.addAll(log.unfolded(readers(file))));
    Map<String, LogEntry> entries = new ConcurrentSkipListMap<>();
    StorageCalls.forEach(
        names,
        name -> {
          if (!isUndone(name)) {
            entries.put(name, log.read(name));
          }
        });
    return entries.values().stream()
        .filter(
            entry ->
                entry.records().stream()
                    .map(record -> record.intent().inputs())
                    .anyMatch(read -> read != null && read.sharesTimeWith(wanted)))
        .toList();
  }

  void add(RunId run, Intent intent, boolean unfinished) throws IOException {
    InputFiles inputs = intent.inputs();
    if (inputs != null) {
      StorageCalls.forEach(
          inputs.stamps().keySet(), file -> readers(file).child(run.name()).replace(new byte[0]));
    }
    if (intent.append()) {
      appends(run.job()).child(run.name()).replace(new byte[0]);
    }
    if (unfinished) {
      unfinishedFolder().child(run.name()).replace(new byte[0]);
    }
  }

  void finish(RunId run) throws IOException {
    unfinishedFolder().child(run.name()).delete();
  }

  private List<LogEntry> read(Location folder) throws IOException {
    complete();
    List<LogEntry> entries = new ArrayList<>();
    for (String name : log.unfolded(folder)) {
      entries.add(log.read(name));
    }
    return entries;
  }

  /** Enters the runs of a log that has no index, as one of format 1 has not. */
  private void complete() throws IOException {
    Location mark = root().child("complete");
    if (mark.entry() == null) {
      for (LogEntry entry : log.readRuns()) {
        for (CommitRecord record : entry.records()) {
          add(entry.run(), record.intent(), entry.commitsInStorage() && entry.receipts().isEmpty());
        }
      }
      mark.replace(new byte[0]);
    }
  }

  private Location appends(String job) {
    return root().child("appends").child(job);
  }

  private boolean isUndone(String run) throws IOException {
    return root().child("undone").child(run).entry() != null;
  }

  private Location readers(String file) {
    return root().child("inputs").child(file);
  }

  private Location unfinishedFolder() {
    return root().child("unfinished");
  }

  private Location root() {
    return log.runs().child("index");
  }
}
