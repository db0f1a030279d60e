package io.ingot.input.format;

import static java.util.Objects.requireNonNull;

import io.ingot.input.file.FileSplit;
import io.ingot.input.row.RowSpec;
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
public record InputPart(InputFormat format, RowSpec spec, List<FileSplit> whole) {
  public long bytes() {
    return whole.stream().mapToLong(FileSplit::bytes).sum();
  }

  /**
   * Cuts the files for parallel reading. Those that cannot be cut come first, the largest ahead.
   */
  public List<FileSplit> splits(long splitBytes) {
    Map<Boolean, List<FileSplit>> byCut =
        whole.stream()
            .collect(Collectors.partitioningBy(split -> format.isSplittable() && split.canBeCut()));
    return Stream.concat(
            requireNonNull(byCut.get(false)).stream()
                .sorted(Comparator.comparingLong(FileSplit::bytes).reversed()),
            requireNonNull(byCut.get(true)).stream().flatMap(split -> split.cut(splitBytes)))
        .toList();
  }
}
