package io.ingot.job.source;

import io.ingot.input.file.FileSplit;
import io.ingot.input.file.FileSplitCodec;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Assigns pieces of files to the parsers, which read them. Flink's own file formats would not split
 * text, stop after the first stream of a bzip2 file, and make an object of each row.
 */
public final class FileSplitSource implements Source<FileSplit, FileSplit, FileSplit[]> {
  private static final long serialVersionUID = 1L;

  private final FileSplit[] splits;
  private final long splitBytes;

  public FileSplitSource(List<FileSplit> splits, long splitBytes) {
    this.splits = splits.toArray(FileSplit[]::new);
    this.splitBytes = splitBytes;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.BOUNDED;
  }

  @Override
  public SourceReader<FileSplit, FileSplit> createReader(SourceReaderContext context) {
    return new FileSplitReader(context);
  }

  @Override
  public SplitEnumerator<FileSplit, FileSplit[]> createEnumerator(
      SplitEnumeratorContext<FileSplit> context) {
    return restoreEnumerator(context, splits);
  }

  @Override
  public SplitEnumerator<FileSplit, FileSplit[]> restoreEnumerator(
      SplitEnumeratorContext<FileSplit> context, FileSplit[] unread) {
    return new FileSplitEnumerator(context, unread, splitBytes);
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
