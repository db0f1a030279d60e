package io.ingot.job.parse;

import io.ingot.core.Secret;
import io.ingot.job.source.FileLayout;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How records become fields: Druid's {@code inputFormat}, or the format part of its {@code
 * parseSpec}.
 */
public sealed interface InputFormat extends Serializable {
  /** A format whose files are text. */
  sealed interface Text extends InputFormat {
    FileLayout layout();
  }

  /**
   * JSON objects.
   *
   * @param features Jackson's leniencies that are switched on, such as {@code ALLOW_COMMENTS}
   */
  record Json(FileLayout layout, Flattening flatten, List<String> features) implements Text {}

  /**
   * CSV or TSV.
   *
   * @param columns none if each file's header names them
   * @param parsesNumbers whether a value that looks like a number becomes one
   */
  record Delimited(
      FileLayout layout,
      String delimiter,
      String listDelimiter,
      List<String> columns,
      boolean parsesNumbers)
      implements Text {}

  /**
   * Lines that a regular expression takes apart.
   *
   * @param listDelimiter a regular expression, or null for no lists
   */
  record Regex(
      FileLayout layout, String pattern, @Nullable String listDelimiter, List<String> columns)
      implements Text {}

  /** Text that stands in the spec itself. */
  record Inline(Text format, String data) implements InputFormat {}

  /**
   * Parquet files.
   *
   * @param asAvro whether times have Avro's units, as with Druid's parser {@code parquet-avro}
   */
  record Parquet(Flattening flatten, boolean binaryAsString, boolean asAvro)
      implements InputFormat {}

  /** ORC files. */
  record Orc(Flattening flatten, boolean binaryAsString) implements InputFormat {}

  /**
   * Avro files, which hold their own schema, or messages.
   *
   * @param unionsByType whether a union of several types is an object with one key, its value's
   *     type
   * @param readerSchema what to resolve the writer's schema against, if anything
   * @param schemas for messages: by their id, or under {@link #NO_ID} if they start with none
   */
  record Avro(
      Flattening flatten,
      boolean binaryAsString,
      boolean unionsByType,
      @Nullable String readerSchema,
      Map<Integer, String> schemas,
      @Nullable Registry registry)
      implements InputFormat {
    public static final int NO_ID = -1;
  }

  /**
   * Protobuf messages.
   *
   * @param descriptors a FileDescriptorSet, unless a registry has them
   * @param messageType null for the set's first
   */
  record Protobuf(
      Flattening flatten,
      byte[] descriptors,
      @Nullable String messageType,
      @Nullable Registry registry)
      implements InputFormat {}

  /**
   * Druid's segments.
   *
   * @param filter Druid's JSON, or null to read every row
   * @param dimensions the only ones to read, or null for all
   * @param metrics likewise
   * @param combines whether each metric merges its own stored column, whatever its {@code
   *     fieldName}
   */
  record Segments(
      @Nullable String filter,
      @Nullable List<String> dimensions,
      @Nullable List<String> metrics,
      boolean combines)
      implements InputFormat {}

  /** The maps that another Flink job hands over. */
  record Maps(Flattening flatten) implements InputFormat {}

  /** A schema registry with Confluent's API. */
  record Registry(List<String> urls, Map<String, Secret> headers, @Nullable Secret login)
      implements Serializable {}

  /**
   * A {@code flattenSpec}.
   *
   * @param discoverRoots whether top-level fields that it does not name can be discovered
   */
  record Flattening(List<FlatField> fields, boolean discoverRoots) implements Serializable {
    public static final Flattening NONE = new Flattening(List.of(), true);
  }

  /**
   * One entry of a {@code flattenSpec}: either keys to follow from the top, or an expression.
   *
   * @param jq whether the expression is jq, and not JSONPath
   */
  record FlatField(String name, List<String> keys, @Nullable String expression, boolean jq)
      implements Serializable {}
}
