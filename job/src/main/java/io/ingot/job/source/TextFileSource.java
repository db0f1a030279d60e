package io.ingot.job.source;

import io.ingot.sink.storage.Location;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Hands on text files as chunks of bytes. Flink's own text format would not split a file, stops
 * after the first stream of a bzip2 file, and makes a String of each line.
 */
public final class TextFileSource implements Source<Chunk, FileSplit, FileSplit[]> {
  private static final long serialVersionUID = 1L;

  private final FileSplit[] splits;
  private final FileLayout layout;
  private final long splitBytes;

  public TextFileSource(List<Location.Entry> files, FileLayout layout, long splitBytes) {
    this.splits = FileSplit.of(files, splitBytes).toArray(FileSplit[]::new);
    this.layout = layout;
    this.splitBytes = splitBytes;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.BOUNDED;
  }

  @Override
  public SourceReader<Chunk, FileSplit> createReader(SourceReaderContext context) {
    return new TextFileReader(context, layout);
  }

  @Override
  public SplitEnumerator<FileSplit, FileSplit[]> createEnumerator(
      SplitEnumeratorContext<FileSplit> context) {
    return restoreEnumerator(context, splits);
  }

  @Override
  public SplitEnumerator<FileSplit, FileSplit[]> restoreEnumerator(
      SplitEnumeratorContext<FileSplit> context, FileSplit[] unread) {
    return new SplitDealer(context, unread, splitBytes);
  }

  @Override
  public SimpleVersionedSerializer<FileSplit> getSplitSerializer() {
    return new FileSplitCodec();
  }

  @Override
  public SimpleVersionedSerializer<FileSplit[]> getEnumeratorCheckpointSerializer() {
    return new UnreadSplitsCodec();
  }
}
