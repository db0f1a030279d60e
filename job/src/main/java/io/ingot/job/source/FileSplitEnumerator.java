package io.ingot.job.source;

import io.ingot.input.file.FileSplit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.jspecify.annotations.Nullable;

/** Gives each reader work when it asks. Small files go out many at a time. */
final class FileSplitEnumerator implements SplitEnumerator<FileSplit, FileSplit[]> {
  /** Opening a file costs about as much as reading this much of it. */
  private static final long BYTES_PER_OPEN = 16 << 10;

  private final SplitEnumeratorContext<FileSplit> context;
  private final Deque<FileSplit> unread;
  private final long splitBytes;

  FileSplitEnumerator(
      SplitEnumeratorContext<FileSplit> context, FileSplit[] unread, long splitBytes) {
    this.context = context;
    this.unread = new ArrayDeque<>(Arrays.asList(unread));
    this.splitBytes = splitBytes;
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {
    if (!context.registeredReaders().containsKey(reader)) {
      return; // it has failed since it asked
    }
    List<FileSplit> assigned = new ArrayList<>();
    for (long bytes = 0; bytes < splitBytes / 2.0 && !unread.isEmpty(); ) {
      // A file of unknown length may be large.
      bytes +=
          unread.element().bytes() == 0 ? splitBytes : unread.element().bytes() + BYTES_PER_OPEN;
      assigned.add(unread.remove());
    }
    if (assigned.isEmpty()) {
      context.signalNoMoreSplits(reader);
    } else {
      context.assignSplits(new SplitsAssignment<>(Map.of(reader, assigned)));
    }
  }

  @Override
  public void addSplitsBack(List<FileSplit> splits, int reader) {
    unread.addAll(splits);
  }

  @Override
  public FileSplit[] snapshotState(long checkpoint) {
    return unread.toArray(FileSplit[]::new);
  }

  @Override
  public void start() {}

  @Override
  public void addReader(int reader) {}

  @Override
  public void close() {}
}
