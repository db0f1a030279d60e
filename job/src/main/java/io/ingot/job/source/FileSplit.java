package io.ingot.job.source;

import io.ingot.sink.storage.Location;
import java.io.Serializable;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * The records of a file that start in a range of its text or its bytes. For a segment, the range is
 * of time.
 *
 * @param end {@link #WHOLE_FILE} for a compressed file, whose text has no known length
 * @param aligned whether a record is known to start at {@code start}
 * @param bytes the split's share of the stored file, to measure work by
 */
public record FileSplit(InputFile file, long start, long end, boolean aligned, long bytes)
    implements SourceSplit, Serializable {
  public static final long WHOLE_FILE = Long.MAX_VALUE;

  /** All of a file. Only text goes by its suffix: other formats compress their own blocks. */
  public static FileSplit of(Location.Entry file, boolean isText) {
    boolean packed = isText && Compression.of(file.location()) != Compression.NONE;
    return new FileSplit(
        new InputFile(file.location()), 0, packed ? WHOLE_FILE : file.bytes(), true, file.bytes());
  }

  public boolean canBeCut() {
    return end != WHOLE_FILE;
  }

  /** The pieces of a whole file. An empty one has none. */
  public Stream<FileSplit> cut(long pieceBytes) {
    return LongStream.iterate(0, from -> from < end, from -> from + pieceBytes)
        .mapToObj(
            from ->
                new FileSplit(
                    file,
                    from,
                    Math.min(end, from + pieceBytes),
                    from == 0,
                    Math.min(pieceBytes, end - from)));
  }

  @Override
  public String splitId() {
    return file.location().uri() + "@" + end;
  }
}
