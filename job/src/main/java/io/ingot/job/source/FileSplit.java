package io.ingot.job.source;

import io.ingot.sink.storage.Location;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * The records of a file that start in a range of its text.
 *
 * @param end {@link #WHOLE_FILE} for a compressed file, whose text has no known length
 * @param aligned whether a record is known to start at {@code start}
 * @param bytes the split's share of the stored file, to measure work by
 */
public record FileSplit(Location file, long start, long end, boolean aligned, long bytes)
    implements SourceSplit, Serializable {
  static final long WHOLE_FILE = Long.MAX_VALUE;

  /** Cuts files for parallel reading. Those that cannot be cut come first, the largest ahead. */
  public static List<FileSplit> of(List<Location.Entry> files, long splitBytes) {
    List<FileSplit> whole = new ArrayList<>();
    List<FileSplit> ranges = new ArrayList<>();
    for (Location.Entry file : files) {
      if (Compression.of(file.location()) == Compression.NONE) {
        for (long start = 0; start < file.bytes(); start += splitBytes) {
          long bytes = Math.min(splitBytes, file.bytes() - start);
          ranges.add(new FileSplit(file.location(), start, start + bytes, start == 0, bytes));
        }
      } else {
        whole.add(new FileSplit(file.location(), 0, WHOLE_FILE, true, file.bytes()));
      }
    }
    whole.sort(Comparator.comparingLong(FileSplit::bytes).reversed());
    whole.addAll(ranges);
    return whole;
  }

  /** What is left once the records before a place are read. */
  FileSplit from(long recordStart) {
    return new FileSplit(file, recordStart, end, true, bytes);
  }

  @Override
  public String splitId() {
    return file.uri() + "@" + end;
  }
}
