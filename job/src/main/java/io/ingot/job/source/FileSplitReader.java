package io.ingot.job.source;

import io.ingot.input.file.FileSplit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;

/** Hands each split to the chained parser, and asks for more only when that has read them all. */
final class FileSplitReader implements SourceReader<FileSplit, FileSplit> {
  private final SourceReaderContext context;
  private final Deque<FileSplit> waiting = new ArrayDeque<>();
  private CompletableFuture<Void> answered = CompletableFuture.completedFuture(null);
  private boolean noMoreSplits;

  FileSplitReader(SourceReaderContext context) {
    this.context = context;
  }

  @Override
  public InputStatus pollNext(ReaderOutput<FileSplit> output) {
    if (!waiting.isEmpty()) {
      output.collect(waiting.remove());
      return InputStatus.MORE_AVAILABLE;
    }
    if (noMoreSplits) {
      return InputStatus.END_OF_INPUT;
    }
    if (answered.isDone()) {
      answered = new CompletableFuture<>();
      context.sendSplitRequest();
    }
    return InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  public List<FileSplit> snapshotState(long checkpoint) {
    return List.copyOf(waiting);
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return answered;
  }

  @Override
  public void addSplits(List<FileSplit> splits) {
    waiting.addAll(splits);
    answered.complete(null);
  }

  @Override
  public void notifyNoMoreSplits() {
    noMoreSplits = true;
    answered.complete(null);
  }

  @Override
  public void start() {}

  @Override
  public void close() {}
}
