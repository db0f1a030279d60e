package io.ingot.sink.targets;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.ingot.core.column.DistinctCount;
import io.ingot.io.storage.Location;
import io.ingot.sink.commit.CommitLog;
import io.ingot.sink.commit.CommittedFile;
import io.ingot.sink.commit.StagedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What {@code ingot inspect} shows of one committed file.
 *
 * @param hidden whether a later version has replaced all of it
 * @param bytes as stored
 */
public record FileSummary(
    String table,
    String interval,
    String version,
    int shard,
    String file,
    boolean hidden,
    long rows,
    long bytes,
    List<Column> columns,
    List<Map<String, @Nullable Object>> firstRows) {
  public static final Comparator<FileSummary> ORDER =
      Comparator.comparing(FileSummary::interval)
          .thenComparing(FileSummary::version)
          .thenComparingInt(FileSummary::shard);

  /** Describes one committed file, with its first rows. */
  @FunctionalInterface
  public interface Describer {
    FileSummary describe(Location folder, StagedFile file, boolean hidden, int rows)
        throws IOException;
  }

  /** Describes the files that the logs of one type of target list, at or just below a folder. */
  public static List<FileSummary> ofCommitted(
      String type, Location root, int rows, Describer describer) throws IOException {
    List<FileSummary> summaries = new ArrayList<>();
    for (CommitLog log : CommitLog.under(root)) {
      int left = rows;
      for (CommittedFile file :
          log.targetType().equals(Optional.of(type))
              ? CommittedFile.all(log)
              : List.<CommittedFile>of()) {
        if (!file.isHidden() || log.folder().child(file.file().path()).entry() != null) {
          FileSummary summary =
              describer.describe(
                  log.folder(), file.file(), file.isHidden(), file.isHidden() ? 0 : left);
          left -= summary.firstRows().size();
          summaries.add(summary);
        }
      }
    }
    return summaries;
  }

  /**
   * One column of it.
   *
   * @param values what its dictionary holds, if that can be compared with other files'
   */
  public record Column(
      String name,
      String type,
      long bytes,
      @Nullable Long cardinality,
      @JsonIgnore @Nullable DistinctCount values) {
    public Column(String name, String type, long bytes, @Nullable Long cardinality) {
      this(name, type, bytes, cardinality, null);
    }
  }
}
