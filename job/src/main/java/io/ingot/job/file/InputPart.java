package io.ingot.job.file;

import static java.util.Objects.requireNonNull;

import io.ingot.job.parse.InputFormat;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.source.FileSplit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Files that are read in one way.
 *
 * @param whole a split for each file, or for each visible part of a segment
 */
public record InputPart(ReadSpec spec, List<FileSplit> whole) {
  public long bytes() {
    return whole.stream().mapToLong(FileSplit::bytes).sum();
  }

  /**
   * Cuts the files for parallel reading. Those that cannot be cut come first, the largest ahead.
   */
  public List<FileSplit> splits(long splitBytes) {
    boolean bytewise = !(spec.format() instanceof InputFormat.Segments);
    Map<Boolean, List<FileSplit>> byCut =
        whole.stream().collect(Collectors.partitioningBy(split -> bytewise && split.canBeCut()));
    return Stream.concat(
            requireNonNull(byCut.get(false)).stream()
                .sorted(Comparator.comparingLong(FileSplit::bytes).reversed()),
            requireNonNull(byCut.get(true)).stream().flatMap(split -> split.cut(splitBytes)))
        .toList();
  }
}
