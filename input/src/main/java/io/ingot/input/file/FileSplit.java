package io.ingot.input.file;

import io.ingot.io.storage.Location;
import java.io.Serializable;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * The records of a file that start in a range of its text or its bytes. For a segment, the range is
 * of time.
 *
 * @param end {@link #WHOLE_FILE} for a file that must be read from its start, such as a compressed
 *     one
 * @param aligned whether a record is known to start at {@code start}
 * @param bytes the split's share of the stored file, to measure work by; 0 if it is unknown
 */
public record FileSplit(InputFile file, long start, long end, boolean aligned, long bytes)
    implements SourceSplit, Serializable {
  public static final long WHOLE_FILE = Long.MAX_VALUE;

  public static FileSplit of(Location.Entry file, boolean isText) {
    return of(
        new InputFile(file.location(), StoredEntity.of(file, ""), Map.of()), file.bytes(), isText);
  }

  /** All of a file. Only text is compressed whole: other formats compress their own blocks. */
  public static FileSplit of(InputFile file, long bytes, boolean isText) {
    boolean whole =
        Compression.isZip(file.location())
            || (isText && Compression.of(file.location()) != Compression.NONE)
            || !file.entity().isSeekable();
    return new FileSplit(file, 0, whole ? WHOLE_FILE : bytes, true, bytes);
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
