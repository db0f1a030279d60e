package io.ingot.job.source;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;

/** Reads on the task's own thread, so that the chained parser finds each chunk in the cache. */
final class TextFileReader implements SourceReader<Chunk, FileSplit> {
  private final SourceReaderContext context;
  private final ChunkReader chunks;
  private final Deque<FileSplit> waiting = new ArrayDeque<>();
  private CompletableFuture<Void> answered = CompletableFuture.completedFuture(null);
  private boolean reading;
  private boolean noMoreSplits;

  TextFileReader(SourceReaderContext context, FileLayout layout) {
    this.context = context;
    chunks = new ChunkReader(layout, ChunkReader.CHUNK_BYTES);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Chunk> output) {
    if (!reading && !waiting.isEmpty()) {
      chunks.open(waiting.remove());
      reading = true;
    }
    if (reading) {
      Chunk chunk = chunks.next();
      reading = chunk != null;
      if (reading) {
        output.collect(chunk);
      }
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
    List<FileSplit> unread = new ArrayList<>(waiting);
    if (reading) {
      unread.add(0, chunks.rest());
    }
    return unread;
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
  public void close() throws IOException {
    chunks.close();
  }
}
