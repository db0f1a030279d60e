package io.ingot.sink;

import io.ingot.core.commit.SegmentFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;

/** Hands the files that were built since the last checkpoint to the first phase of the commit. */
final class SegmentWriter implements CommittingSinkWriter<SegmentFile, SegmentFile> {
  private final List<SegmentFile> finished = new ArrayList<>();

  @Override
  public void write(SegmentFile file, Context context) {
    finished.add(file);
  }

  @Override
  public void flush(boolean endOfInput) {}

  @Override
  public Collection<SegmentFile> prepareCommit() {
    List<SegmentFile> files = List.copyOf(finished);
    finished.clear();
    return files;
  }

  @Override
  public void close() {}
}
