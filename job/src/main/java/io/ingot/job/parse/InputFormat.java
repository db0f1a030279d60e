package io.ingot.job.parse;

import io.ingot.job.source.FileLayout;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How text becomes fields: the format part of Druid's {@code parseSpec}. */
public sealed interface InputFormat extends Serializable {

  FileLayout layout();

  /**
   * One JSON object to a line.
   *
   * @param discoverRoots whether top-level fields that {@code flatten} does not name can be
   *     discovered
   * @param features Jackson's leniencies that are switched on, such as {@code ALLOW_COMMENTS}
   */
  record Json(List<FlatField> flatten, boolean discoverRoots, List<String> features)
      implements InputFormat {
    @Override
    public FileLayout layout() {
      return FileLayout.LINES;
    }
  }

  /**
   * CSV or TSV.
   *
   * @param columns none if each file's header names them
   */
  record Delimited(FileLayout layout, String delimiter, String listDelimiter, List<String> columns)
      implements InputFormat {}

  /**
   * Lines that a regular expression takes apart.
   *
   * @param listDelimiter a regular expression, or null for no lists
   */
  record Regex(String pattern, @Nullable String listDelimiter, List<String> columns)
      implements InputFormat {
    @Override
    public FileLayout layout() {
      return FileLayout.LINES;
    }
  }

  /**
   * One entry of a {@code flattenSpec}: either keys to follow from the top, or an expression.
   *
   * @param jq whether the expression is jq, and not JSONPath
   */
  record FlatField(String name, List<String> keys, @Nullable String expression, boolean jq)
      implements Serializable {}
}
